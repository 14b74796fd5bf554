//! Other people's devices: asking for their keys, and mending a session with one.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use matrix_sdk_crypto::CollectStrategy;
use matrix_sdk_crypto::types::requests::ToDeviceRequest;
use ruma::api::IncomingResponse;
use ruma::api::client::keys::{claim_keys, get_keys};
use ruma::{OneTimeKeyAlgorithm, OwnedUserId, TransactionId};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::machine::Crypto;
use super::store::failed;
use super::troubles::Query;
use crate::backoff::Backoff;
use crate::matrix::address;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;

/// How long anything waits for a list of devices. After that it waits as long again for those who are not the cause.
const PATIENCE: Duration = Duration::from_secs(3);
const SLOW_TIMEOUT: Duration = Duration::from_secs(90);
/// Up to this many slow users of one server are asked for one by one.
const MAX_ASKED_ALONE: usize = 20;
const MAX_VERIFYING: usize = 10;

/// One bad entry in the answer must not hide everyone else's devices.
pub(super) async fn fetch_keys(
    api: &Api,
    users: &[OwnedUserId],
    limit: Duration,
) -> Result<get_keys::v3::Response, MatrixError> {
    let asked: BTreeMap<_, [u8; 0]> = users.iter().map(|user_id| (user_id, [])).collect();
    let mut answer: Value =
        api.post(&["keys", "query"], &json!({"device_keys": asked, "timeout": 10_000})).within(limit).json().await?;
    if !answer["device_keys"].is_object() {
        return Err(MatrixError::Malformed);
    }
    answer.as_object_mut().into_iter().for_each(|sections| sections.retain(|_, section| section.is_object()));
    for section in ["device_keys", "master_keys", "self_signing_keys", "user_signing_keys"] {
        let entries = answer.get_mut(section).and_then(Value::as_object_mut);
        entries.into_iter().for_each(|entries| {
            entries.retain(|user_id, keys| address::strict_user_id(user_id).is_some() && keys.is_object())
        });
    }
    get_keys::v3::Response::try_from_http_response(http::Response::new(answer.to_string()))
        .or(Err(MatrixError::Malformed))
}

impl Crypto {
    /// Answers the machine's question about `users`, except for those who are slow to list. Gives the newly slow.
    pub(super) async fn query(
        &self,
        api: &Api,
        id: &TransactionId,
        mut users: Vec<OwnedUserId>,
    ) -> Result<Vec<OwnedUserId>, MatrixError> {
        users.retain(|user_id| address::strict_user_id(user_id.as_str()).is_some() && !self.slow.contains(user_id));
        if users.is_empty() {
            return Ok(users);
        }
        let Ok(answer) = timeout(PATIENCE, fetch_keys(api, &users, SLOW_TIMEOUT)).await else {
            self.slow.0.send_modify(|slow| slow.extend(users.iter().map(|user_id| (user_id.clone(), Query::Due))));
            return Ok(users);
        };
        self.take_devices(id, &answer?).await.map(|()| Vec::new())
    }

    async fn take_devices(&self, id: &TransactionId, answer: &get_keys::v3::Response) -> Result<(), MatrixError> {
        let taken = self.machine.mark_request_as_sent(id, answer).await;
        self.shared.devices_changed();
        taken.map_err(failed)
    }

    pub(super) async fn await_slow(&self, users: &[OwnedUserId]) {
        let mut changes = self.slow.0.subscribe();
        let _ = timeout(
            PATIENCE,
            changes.wait_for(|slow| {
                users.iter().all(|user_id| slow.get(user_id).is_none_or(|query| *query == Query::Done))
            }),
        )
        .await;
    }

    /// Out of turn: the machine still counts these users as to be asked for.
    pub(super) async fn query_now(
        &self,
        api: &Api,
        users: &[OwnedUserId],
        limit: Duration,
    ) -> Result<get_keys::v3::Response, MatrixError> {
        let answer = fetch_keys(api, users, limit).await?;
        self.take_devices(&TransactionId::new(), &answer).await.map(|()| answer)
    }

    pub async fn query_slow_users(&self, api: &Api, new_keys: &watch::Sender<()>) {
        let (mut changes, mut running) = (self.slow.0.subscribe(), FuturesUnordered::new());
        let ask = async |users: Vec<OwnedUserId>| {
            let (mut backoff, began) = (Backoff::up_to(300), tokio::time::Instant::now());
            while !self.query_now(api, &users, SLOW_TIMEOUT).await.is_ok_and(|answer| answer.failures.is_empty()) {
                backoff.pause().await;
            }
            (users, began.elapsed() < PATIENCE)
        };
        loop {
            let mut by_server = HashMap::<_, Vec<_>>::new();
            self.slow.0.send_if_modified(|slow| {
                for (user_id, query) in slow.iter_mut().filter(|(_, query)| **query == Query::Due) {
                    *query = Query::Running;
                    by_server.entry(user_id.server_name().to_owned()).or_default().push(user_id.clone());
                }
                false
            });
            for users in by_server.into_values() {
                running.extend(
                    users.chunks(if users.len() <= MAX_ASKED_ALONE { 1 } else { 250 }).map(|users| ask(users.to_vec())),
                );
            }
            tokio::select! {
                _ = changes.changed() => {}
                Some((users, was_quick)) = running.next() => {
                    self.slow.0.send_modify(|slow| {
                        for user_id in users {
                            match slow.get(&user_id) {
                                Some(Query::Running) if was_quick => drop(slow.remove(&user_id)),
                                Some(Query::Running) => drop(slow.insert(user_id, Query::Done)),
                                _ => {}
                            }
                        }
                    });
                    new_keys.send_replace(());
                }
            }
        }
    }

    /// The machine drops a request from a device that it does not know, and that device is often brand new.
    pub async fn expect_verification(&self, api: &Api, mut users: Vec<OwnedUserId>) {
        users.truncate(MAX_VERIFYING);
        if !users.is_empty() {
            let _ = self.query_now(api, &users, PATIENCE).await;
            self.verifying.send_modify(|known| {
                known.retain(|user_id| !users.contains(user_id));
                known.splice(..0, users);
                known.truncate(MAX_VERIFYING * 2);
            });
        }
    }

    /// After a restored key store, a peer's session is ahead of ours. A message in a new one has it send its room keys
    /// again. The machine would queue that message too, and never hand it out.
    pub async fn mend_sessions(&self, api: &Api) {
        let mut backoff = Backoff::up_to(300);
        loop {
            let Some(device) = self.broken.next() else {
                self.broken.found.notified().await;
                continue;
            };
            match self.mend(api, &device.0, &device.1).await {
                Err(error) if error.is_passing() => backoff.pause_at_least(error.retry_after()).await,
                _ => self.broken.mark_mended(device),
            }
        }
    }

    async fn mend(&self, api: &Api, user_id: &OwnedUserId, key: &str) -> Result<(), MatrixError> {
        self.query_now(api, std::slice::from_ref(user_id), SLOW_TIMEOUT).await?;
        let devices = self.machine.get_user_devices(user_id, None).await.map_err(failed)?;
        let found = devices.devices().find(|device| device.curve25519_key().is_some_and(|own| own.to_base64() == key));
        let Some(device) = found else { return Ok(()) };
        let _exchange = self.exchange.lock().await;
        let wanted = BTreeMap::from([(device.device_id().to_owned(), OneTimeKeyAlgorithm::SignedCurve25519)]);
        self.claim(
            api,
            &TransactionId::new(),
            &claim_keys::v3::Request::new(BTreeMap::from([(user_id.clone(), wanted)])),
        )
        .await?;
        let content =
            device.encrypt_event_raw("m.dummy", &json!({}), CollectStrategy::AllDevices).await.map_err(failed)?;
        self.to_device(
            api,
            &ToDeviceRequest::new(user_id, device.device_id().to_owned(), "m.room.encrypted", content.cast()),
        )
        .await
    }
}
