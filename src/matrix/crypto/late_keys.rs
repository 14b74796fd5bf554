//! Notes who misses a room key, and sends it to them once they can be reached.

use std::collections::BTreeSet;

use matrix_sdk_crypto::{CollectStrategy, DeviceData};
use ruma::events::room::history_visibility::HistoryVisibility;
use ruma::{OwnedUserId, RoomId};
use serde_json::json;

use super::machine::Crypto;
use super::owed::{FindRoom, MAX_AGE, OwedKey};
use super::rooms::readers;
use super::store::failed;
use crate::backoff::Backoff;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::room::state::Room;
use crate::support::{is_older_than, now};

impl Crypto {
    /// Keeps the room's key for `users`. To be called before it encrypts the message that they miss.
    pub(super) async fn owe_key(&self, room_id: &RoomId, mut users: BTreeSet<OwnedUserId>) -> Result<(), MatrixError> {
        let key = self.machine.store().get_outbound_group_session(room_id).await.map_err(failed)?;
        let key = key.ok_or(MatrixError::KeyStore("no room key of ours"))?;
        for earlier in self.owed.keys.lock().await.iter().filter(|owed| owed.session_id == key.session_id()) {
            users.retain(|user_id| !earlier.users.contains(user_id));
        }
        if users.is_empty() {
            return Ok(());
        }
        let visibility = &key.settings().history_visibility;
        let owed = OwedKey {
            room_id: room_id.to_owned(),
            session_id: key.session_id().to_owned(),
            session_key: key.session_key().await.to_base64(),
            shared_history: matches!(visibility, HistoryVisibility::Shared | HistoryVisibility::WorldReadable),
            users,
            since: now(),
        };
        self.owed.change(&self.machine, |keys| keys.push(owed)).await?;
        self.owed.news.notify_one();
        Ok(())
    }

    pub async fn deliver_owed_keys(&self, api: &Api, find_room: &FindRoom<'_>) {
        let mut backoff = Backoff::up_to(60);
        loop {
            let (keys, mut result) = (self.owed.keys.lock().await.clone(), Ok(()));
            for owed in keys {
                if let Some(room) = find_room(&owed.room_id).filter(|_| !is_older_than(owed.since, MAX_AGE)) {
                    result = result.and(self.deliver(api, &room, &owed).await);
                }
            }
            match result {
                Ok(()) => {
                    backoff.reset();
                    self.owed.news.notified().await;
                }
                Err(error) => backoff.pause_at_least(error.retry_after()).await,
            }
        }
    }

    /// Someone who has left the room meanwhile gets nothing.
    async fn deliver(&self, api: &Api, room: &Room, owed: &OwedKey) -> Result<(), MatrixError> {
        if owed.users.iter().all(|user_id| self.lists.queue.has(user_id) || self.sessions.queue.has(user_id)) {
            return Ok(());
        }
        let changing = self.changing.lock().await;
        let present: Vec<_> = readers(room).into_iter().filter(|user_id| owed.users.contains(user_id)).collect();
        let users = self.reachable(&present).await?;
        let mut done: BTreeSet<_> = owed.users.iter().filter(|user_id| !present.contains(user_id)).cloned().collect();
        self.withhold_keys(&users).await?;
        let mut devices = Vec::new();
        for user_id in &users {
            let all = self.machine.get_user_devices(user_id, None).await.map_err(failed)?;
            let allowed = all.devices().filter(|device| !device.is_blacklisted() && !device.is_our_own_device());
            devices.extend(allowed.map(|device| DeviceData::clone(&device)));
        }
        let mut requests = Vec::new();
        if !devices.is_empty() {
            // The machine does not know that these devices have the key, and so would not replace it when one goes.
            room.state().key_is_outdated = true;
            let content = json!({
                "algorithm": "m.megolm.v1.aes-sha2", "room_id": owed.room_id, "session_id": owed.session_id,
                "session_key": owed.session_key, "m.shared_history": owed.shared_history,
            });
            let encrypting =
                self.machine.encrypt_content_for_devices(devices, "m.room_key", &content, CollectStrategy::AllDevices);
            requests = encrypting.await.map_err(failed)?.0;
        }
        drop(changing);
        for request in &requests {
            self.to_device(api, request).await?;
        }
        done.extend(users);
        if done.is_empty() {
            return Ok(());
        }
        let forget = |keys: &mut Vec<OwedKey>| {
            let same = keys.iter_mut().filter(|key| key.session_key == owed.session_key);
            same.for_each(|key| key.users.retain(|user_id| !done.contains(user_id)));
        };
        self.owed.change(&self.machine, forget).await
    }
}
