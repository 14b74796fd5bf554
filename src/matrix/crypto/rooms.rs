//! Room events: encrypting ours, and decrypting and judging others'.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use matrix_sdk_common::deserialized_responses::{
    EncryptionInfo, UnableToDecryptReason, VerificationLevel, VerificationState, WithheldCode,
};
use matrix_sdk_crypto::olm::SenderData;
use matrix_sdk_crypto::vodozemac::megolm::{InboundGroupSession, MegolmMessage, SessionConfig};
use matrix_sdk_crypto::{EncryptionSettings, RoomEventDecryptionResult};
use ruma::serde::Raw;
use ruma::{OwnedUserId, UserId};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::MutexGuard;

use super::machine::{Crypto, DECRYPTION};
use super::status::Unreadable;
use super::store::failed;
use crate::matrix::address;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::{self, Event};
use crate::matrix::room::state::Room;

/// A send waits for lists and then for sessions, and once more for each if devices change meanwhile.
const MAX_WAITS: usize = 4;

/// What came of reading an event.
pub enum Opened {
    Event(Event),
    /// Encrypted, and its key may still come.
    Undecrypted(Unreadable),
    /// A message that will never be read.
    Unreadable(Unreadable),
    /// Nothing that anyone could miss.
    Void,
}

impl Opened {
    pub fn event(self) -> Option<Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }
}

pub(super) fn readers(room: &Room) -> Vec<OwnedUserId> {
    let state = room.state();
    state.roster.members(!state.has_visibility("joined")).filter_map(address::strict_user_id).collect()
}

/// A lazy `map` held across an await would keep the future from being `Send`.
fn borrowed(users: &[OwnedUserId]) -> std::vec::IntoIter<&UserId> {
    users.iter().map(|user_id| &**user_id).collect::<Vec<_>>().into_iter()
}

/// The room may ask for keys to be rotated sooner than the defaults, and never later.
fn settings(room: &Room) -> EncryptionSettings {
    let (asked, defaults) = (room.state().encryption.clone().unwrap_or_default(), EncryptionSettings::default());
    let period = asked["rotation_period_ms"].as_u64().map_or(Duration::MAX, Duration::from_millis);
    let visibility = room.state().history_visibility.clone();
    EncryptionSettings {
        history_visibility: visibility.as_deref().unwrap_or("shared").into(),
        rotation_period: period.min(defaults.rotation_period),
        rotation_period_msgs: asked["rotation_period_msgs"]
            .as_u64()
            .unwrap_or(u64::MAX)
            .min(defaults.rotation_period_msgs),
        ..defaults
    }
}

impl Crypto {
    /// Has the devices of the room's members listed, which is what lets the machine tell whose a room key is.
    pub fn track(&self, room: &Room) {
        self.lists.track(&readers(room));
        self.owed.news.notify_one();
    }

    /// The content of the `m.room.encrypted` event for this one, once each reader has been sent the key or is owed it.
    pub async fn encrypt(&self, api: &Api, room: &Room, kind: &str, content: &Value) -> Result<Value, MatrixError> {
        let content = Raw::new(content).map_err(failed)?.cast_unchecked();
        let encrypt = || async {
            Ok(json!(self.machine.encrypt_room_event_raw(&room.id, kind, &content).await.map_err(failed)?.content))
        };
        let _in_use = self.shared.lock(room).await;
        if self.shared.take_send(room) {
            return encrypt().await;
        }
        let before = self.shared.circumstances(room);
        self.shared.forget(room);
        self.share_key(api, room).await?;
        let encrypted = encrypt().await;
        if encrypted.is_ok()
            && let Ok(Some(key)) = self.machine.store().get_outbound_group_session(&room.id).await
        {
            self.shared.note(before, &key.pickle().await);
        }
        encrypted
    }

    /// The room's readers who can be sent a key, after a wait for the others. It holds for as long as the guard does.
    async fn await_readers(&self, room: &Room) -> Result<(HashSet<OwnedUserId>, MutexGuard<'_, ()>), MatrixError> {
        let (lists, sessions, mut waits) = (&self.lists.queue, &self.sessions.queue, 0);
        loop {
            let (changing, mut readers) = (self.changing.lock().await, readers(room));
            let reachable: HashSet<_> = self.reachable(&readers).await?.into_iter().collect();
            readers.retain(|id| !reachable.contains(id) && !lists.is_late(id) && !sessions.is_late(id));
            if readers.is_empty() || waits == MAX_WAITS {
                return Ok((reachable, changing));
            }
            drop(changing);
            tokio::join!(lists.wait(&readers), sessions.wait(&readers));
            waits += 1;
        }
    }

    /// Makes a new key if the last may no longer be used, and sends it to each reader's device that lacks it.
    async fn share_key(&self, api: &Api, room: &Room) -> Result<(), MatrixError> {
        let (reachable, changing) = self.await_readers(room).await?;
        // Someone may have come or left meanwhile. Whoever we lack a current list for is left out, since one of the
        // devices that we know may have been removed.
        let (readers, missed): (Vec<_>, Vec<_>) = readers(room).into_iter().partition(|id| reachable.contains(id));
        let me = self.machine.user_id();
        // It is our own server that fails, and nobody could read the message yet.
        if readers.iter().all(|id| id == me) && missed.iter().any(|id| id.server_name() == me.server_name()) {
            return Err(MatrixError::Unreachable);
        }
        let outdated = std::mem::take(&mut room.state().key_is_outdated);
        if outdated {
            self.machine
                .discard_room_key(&room.id)
                .await
                .inspect_err(|_| room.state().key_is_outdated = true)
                .map_err(failed)?;
        }
        self.withhold_keys(&readers).await?;
        let shares = self.machine.share_room_key(&room.id, borrowed(&readers), settings(room)).await.map_err(failed)?;
        if !missed.is_empty() {
            self.owe_key(&room.id, BTreeSet::from_iter(missed)).await?;
        }
        drop(changing);
        self.chores.notify_one();
        for share in &shares {
            self.to_device(api, share).await?;
        }
        Ok(())
    }

    pub async fn decrypt(&self, api: &Api, room: &Room, raw: &RawValue, outer: &Event) -> Result<Opened, MatrixError> {
        // The sender's device may be new. Only this room waits, and only for its sender.
        let sender = std::slice::from_ref(&outer.sender);
        if room.state().roster.has(outer.sender.as_str()) && address::strict_user_id(outer.sender.as_str()).is_some() {
            self.lists.track(sender);
        }
        self.lists.queue.wait(sender).await;
        let raw = Raw::from_json(raw.to_owned());
        let attempt = || self.machine.try_decrypt_room_event(&raw, &room.id, &DECRYPTION);
        let mut result = attempt().await.map_err(failed)?;
        if let Some(session_id) = missing_session(&result)
            && self.restore(api, &room.id, session_id).await
        {
            result = attempt().await.map_err(failed)?;
        }
        let decrypted = match result {
            RoomEventDecryptionResult::Decrypted(decrypted) => {
                event::parse(decrypted.event.json().get()).zip(Some(decrypted.encryption_info))
            }
            RoomEventDecryptionResult::UnableToDecrypt(info) if may_come(&info.reason) => {
                return Ok(Opened::Undecrypted(why_missing(&info.reason)));
            }
            RoomEventDecryptionResult::UnableToDecrypt(info)
                if info.reason == UnableToDecryptReason::PayloadDeserializationFailure =>
            {
                self.decrypt_leniently(room, outer).await
            }
            // A redacted event has nothing left to read.
            _ if outer.content["ciphertext"].is_null() => return Ok(Opened::Void),
            _ => None,
        };
        let Some((mut inner, encryption)) = decrypted else { return Ok(Opened::Unreadable(Unreadable::Damaged)) };
        // The key belongs to another user than the one that the server names as the sender.
        let mismatched = VerificationState::Unverified(VerificationLevel::MismatchedSender);
        if encryption.verification_state == mismatched && !self.is_from_bridge(room, outer).await {
            return Ok(Opened::Unreadable(Unreadable::WrongSender));
        }
        // What the sender wrote inside the ciphertext must not pass for a state change or a redaction.
        let Some(kind) = inner["type"].as_str().map(str::to_owned) else {
            return Ok(Opened::Unreadable(Unreadable::Damaged));
        };
        Ok(Opened::Event(Event {
            kind,
            content: inner["content"].take(),
            redacts: None,
            encryption: Some(encryption),
            ..outer.clone()
        }))
    }

    /// A bridge encrypts for all its ghosts with its own session. `doubt` never takes such an event as proven.
    async fn is_from_bridge(&self, room: &Room, outer: &Event) -> bool {
        self.lists.queue.wait(&readers(room)).await;
        let signed = async {
            let session = self
                .machine
                .store()
                .get_inbound_group_session(&room.id, outer.content["session_id"].as_str()?)
                .await
                .ok()??;
            let user_id = match &session.sender_data {
                SenderData::DeviceInfo { device_keys, .. } => device_keys.user_id.clone(),
                SenderData::SenderUnverified(known) | SenderData::SenderVerified(known) => known.user_id.clone(),
                _ => return None,
            };
            let devices = self
                .machine
                .get_user_devices(&user_id, None)
                .await
                .ok()
                .filter(|_| user_id != self.machine.user_id())?;
            devices.devices().find(|device| {
                device.curve25519_key() == Some(session.sender_key()) && device.is_cross_signed_by_owner()
            })
        };
        signed.await.is_some()
    }

    /// For a text that the machine has decrypted and then refused to parse. It makes the machine's checks itself.
    async fn decrypt_leniently(&self, room: &Room, outer: &Event) -> Option<(Value, Arc<EncryptionInfo>)> {
        let session_id = outer.content["session_id"].as_str()?;
        let key = self.machine.store().get_inbound_group_session(&room.id, session_id).await.ok()??.export().await;
        let message = MegolmMessage::from_base64(outer.content["ciphertext"].as_str()?).ok()?;
        let plain =
            InboundGroupSession::import(&key.session_key, SessionConfig::version_1()).decrypt(&message).ok()?.plaintext;
        let mut inner =
            event::parse(&String::from_utf8_lossy(&plain)).filter(|inner| inner["room_id"] == room.id.as_str())?;
        if let Some(relation) = outer.content.get("m.relates_to") {
            inner["content"].as_object_mut()?.entry("m.relates_to").or_insert(relation.clone());
        }
        Some((inner, self.machine.get_session_encryption_info(&room.id, session_id, &outer.sender).await.ok()?))
    }
}

fn may_come(reason: &UnableToDecryptReason) -> bool {
    matches!(
        reason,
        UnableToDecryptReason::MissingMegolmSession { .. } | UnableToDecryptReason::UnknownMegolmMessageIndex
    )
}

fn missing_session(result: &RoomEventDecryptionResult) -> Option<&str> {
    let RoomEventDecryptionResult::UnableToDecrypt(info) = result else { return None };
    info.session_id.as_deref().filter(|_| may_come(&info.reason))
}

fn why_missing(reason: &UnableToDecryptReason) -> Unreadable {
    match reason {
        UnableToDecryptReason::MissingMegolmSession { withheld_code: Some(WithheldCode::Unverified) } => {
            Unreadable::Unverified
        }
        UnableToDecryptReason::MissingMegolmSession {
            withheld_code: Some(WithheldCode::Blacklisted | WithheldCode::Unauthorised),
        } => Unreadable::Withheld,
        _ => Unreadable::NoKey,
    }
}
