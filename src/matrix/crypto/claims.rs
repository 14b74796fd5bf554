//! The Olm sessions through which room keys travel: making those that are missing, and replacing those that are broken.

use std::collections::BTreeMap;

use matrix_sdk_crypto::types::requests::ToDeviceRequest;
use matrix_sdk_crypto::{CollectStrategy, Device};
use ruma::api::client::keys::claim_keys;
use ruma::{OwnedUserId, TransactionId, UserId};
use serde_json::json;

use super::devices::{REMOTE_TIMEOUT, read_answer};
use super::machine::Crypto;
use super::sessions::RECHECK;
use super::store::failed;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::support::{Millis, lock, now};

impl Crypto {
    /// Those of `users` who can be sent a room key now. What the others lack is asked for.
    pub(super) async fn reachable(&self, users: &[OwnedUserId]) -> Result<Vec<OwnedUserId>, MatrixError> {
        self.lists.track(users);
        let (mut reachable, mut lacking) = (Vec::new(), Vec::new());
        for user_id in users {
            if self.lists.queue.has(user_id) || self.sessions.queue.has(user_id) {
                continue;
            }
            let is_lacking = !self.in_need_of_session(user_id).await?.is_empty();
            if is_lacking { &mut lacking } else { &mut reachable }.push(user_id.clone());
        }
        self.sessions.queue.ask(lacking);
        Ok(reachable)
    }

    /// Each device with its key.
    async fn in_need_of_session(&self, user_id: &UserId) -> Result<Vec<(Device, String)>, MatrixError> {
        let devices: Vec<_> = self.machine.get_user_devices(user_id, None).await.map_err(failed)?.devices().collect();
        let mut in_need = Vec::new();
        for device in devices {
            let is_usable = device.supports_olm() && !device.is_our_own_device();
            let Some(key) = device.curve25519_key().filter(|_| is_usable).map(|key| key.to_base64()) else { continue };
            if self.broken.has(user_id, &key) || !self.is_settled(&key).await? {
                in_need.push((device, key));
            }
        }
        Ok(in_need)
    }

    async fn is_settled(&self, key: &str) -> Result<bool, MatrixError> {
        if lock(&self.sessions.settled).get(key).is_some_and(|until| now() < *until) {
            return Ok(true);
        }
        // The store's own method of this name is private. The machine sends through the newest session.
        let sessions = (**self.machine.store()).get_sessions(key).await.map_err(failed)?.unwrap_or_default();
        let has_one = sessions.iter().any(|session| !self.rollback.precedes(session.creation_time));
        if has_one {
            lock(&self.sessions.settled).insert(key.to_owned(), Millis::MAX);
        }
        Ok(has_one)
    }

    /// The work of the sessions' queue.
    pub(super) async fn connect(&self, api: &Api, users: Vec<OwnedUserId>) -> Result<Vec<OwnedUserId>, MatrixError> {
        let mut in_need = Vec::new();
        for user_id in &users {
            if self.lists.is_tracked(user_id) {
                in_need.extend(self.in_need_of_session(user_id).await?);
            }
        }
        let mut wanted = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (device, key) in &in_need {
            wanted.entry(device.user_id().to_owned()).or_default().insert(device.device_id(), "signed_curve25519");
            if self.rollback.is_recent() {
                self.broken.add(device.user_id().to_owned(), key.clone());
            }
        }
        let users: Vec<_> = wanted.keys().cloned().collect();
        if users.is_empty() {
            return Ok(users);
        }
        let request = api.post(&["keys", "claim"], &json!({"one_time_keys": wanted, "timeout": 10_000}));
        let answer = request.within(REMOTE_TIMEOUT).json().await?;
        let (answer, unreached) = read_answer::<claim_keys::v3::Response>(answer, &["one_time_keys"], &users)?;
        self.mark_as_sent(&TransactionId::new(), &answer).await?;
        for (device, key) in in_need {
            let user_id = device.user_id().to_owned();
            if unreached.contains(&user_id) {
                continue;
            }
            let is_broken = self.broken.has(&user_id, &key);
            if !self.is_settled(&key).await? {
                let mut settled = lock(&self.sessions.settled);
                settled.insert(key.clone(), now() + RECHECK);
            } else if is_broken {
                self.announce_session(api, &device).await?;
            }
            if is_broken {
                self.broken.mark_mended(user_id, key);
            }
        }
        Ok(unreached)
    }

    /// A message in a new session has the other device use that one, and send its room keys again.
    async fn announce_session(&self, api: &Api, device: &Device) -> Result<(), MatrixError> {
        let changing = self.changing.lock().await;
        // It fails for a device that gets no keys from us, or has no session.
        let Ok(content) = device.encrypt_event_raw("m.dummy", &json!({}), CollectStrategy::AllDevices).await else {
            return Ok(());
        };
        drop(changing);
        let (user_id, device_id) = (device.user_id(), device.device_id().to_owned());
        self.to_device(api, &ToDeviceRequest::new(user_id, device_id, "m.room.encrypted", content.cast())).await
    }
}
