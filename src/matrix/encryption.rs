//! Where encryption meets the client. A device has no keys and no key store until it needs them. From then on every
//! sync goes through the machine, or its room keys would be swallowed.

use ruma::RoomId;
use serde_json::Value;
use serde_json::value::RawValue;

use super::client::Client;
use super::crypto::machine::{self, Changes, Crypto};
use super::crypto::rooms::Opened;
use super::crypto::status::{DeviceStatus, Unreadable};
use super::error::MatrixError;
use super::events::event::{ANSWERS, ENCRYPTED, Event, MESSAGE, REACTION, SEND_ID};
use super::events::message::Message;
use super::room::state::{Membership, Room};
use super::send::compose;
use crate::support::lock;

impl Client {
    /// `None` until it is needed, and on a device whose keys are another client's.
    pub(super) fn crypto(&self) -> Option<&Crypto> {
        self.crypto.get()?.as_ref()
    }

    pub fn has_foreign_keys(&self) -> bool {
        matches!(self.crypto.get(), Some(None))
    }

    pub fn has_published_keys(&self) -> bool {
        *self.keys_published.borrow()
    }

    pub fn device(&self) -> DeviceStatus {
        self.crypto().map_or_else(
            || DeviceStatus { id: self.api.session.device_id.to_string(), ..Default::default() },
            Crypto::status,
        )
    }

    async fn start_crypto(&self) -> Result<Option<&Crypto>, MatrixError> {
        let open = || async {
            let crypto = Box::pin(Crypto::open(&self.directory, &self.api)).await?;
            if crypto.is_none() {
                self.api.session.abandon_device().await?;
            }
            Ok::<_, MatrixError>(crypto)
        };
        Ok(self.crypto.get_or_try_init(open).await?.as_ref())
    }

    /// Others can encrypt for this device only once its keys are on the server.
    pub async fn publish_keys(&self) -> Result<(), MatrixError> {
        let Some(crypto) = self.start_crypto().await?.filter(|_| !self.has_published_keys()) else { return Ok(()) };
        // At a start every encrypted room asks at once.
        let _publishing = self.publishing.lock().await;
        if !self.has_published_keys() {
            Box::pin(crypto.upload_keys(&self.api)).await?;
            Box::pin(crypto.republish(&self.api)).await?;
            self.keys_published.send_replace(true);
        }
        Ok(())
    }

    /// Gets ready to read a room, if it is encrypted.
    pub async fn prepare_keys(&self, room: &Room) -> Result<(), MatrixError> {
        if !room.is_encrypted() {
            return Ok(());
        }
        self.publish_keys().await?;
        if let Some(crypto) = self.crypto().filter(|_| std::mem::take(&mut room.state().untracked)) {
            crypto.track(room);
        }
        Ok(())
    }

    /// Gives a sync's changes to the machine. They are on disk when this returns.
    pub(super) async fn receive_keys(&self, changes: Changes, first: bool) -> Result<(), MatrixError> {
        if first && machine::has_store(&self.directory, &self.api) {
            self.start_crypto().await?;
        }
        let Some(crypto) = self.crypto() else { return Ok(()) };

        let brought_keys = Box::pin(crypto.receive(&self.api, changes, first)).await;
        // If it failed after it had stored keys, the repeated answer will not announce them again.
        if !matches!(brought_keys, Ok(false)) {
            self.new_keys.send_replace(());
        }
        brought_keys?;
        self.keys_published.send_if_modified(|published| !std::mem::replace(published, true));
        Ok(())
    }

    /// Runs the machine's background work once its keys are on the server.
    pub(super) async fn maintain_keys(&self) {
        let _ = self.keys_published.subscribe().wait_for(|published| *published).await;
        if let Some(crypto) = self.crypto() {
            let find_room = |id: &RoomId| {
                crypto.set_signed_only(self.signed_only());
                let room = lock(&self.rooms).get(id).cloned()?;
                let is_joined = room.membership() == Membership::Joined;
                let is_prepared = !room.state().untracked;
                (is_joined && is_prepared).then_some(room)
            };
            tokio::join!(
                Box::pin(crypto.maintain(&self.api, &*self.recovery, &self.new_keys)),
                Box::pin(crypto.run(&self.api, &self.new_keys, &find_room)),
                Box::pin(self.follow_verifications(crypto)),
            );
        }
    }

    pub fn reset_identity(&self) {
        self.crypto().inspect(|crypto| crypto.reset_identity());
    }

    pub fn recovery_key_changed(&self) {
        self.crypto().inspect(|crypto| crypto.recovery_key_changed());
    }

    /// The event in `raw`, if it can be taken as its sender's words.
    pub async fn open(&self, room: &Room, raw: &RawValue) -> Result<Option<Event>, MatrixError> {
        let Some(outer) = Event::read(raw) else { return Ok(None) };
        Ok(self.decrypt(room, raw, outer, room.is_encrypted()).await?.event())
    }

    /// Where the room is `encrypted`, anyone between us and the sender could have written a message in the clear.
    pub async fn decrypt(
        &self,
        room: &Room,
        raw: &RawValue,
        outer: Event,
        encrypted: bool,
    ) -> Result<Opened, MatrixError> {
        match (outer.kind.as_str(), self.crypto()) {
            (ENCRYPTED, Some(crypto)) => match Box::pin(crypto.decrypt(&self.api, room, raw, &outer)).await? {
                // An owner's new session is not judged by an old list of their devices.
                Opened::Event(Event { encryption: Some(ref encryption), .. })
                    if crypto.lacks_devices_of(&outer.sender)
                        && lock(&self.verifiers).contains(&outer.sender)
                        && Box::pin(crypto.doubt(encryption)).await?.is_some() =>
                {
                    Ok(Opened::Undecrypted(Unreadable::NoKey))
                }
                opened if outer.sender != self.user_id() || outer.content[ANSWERS].is_null() => Ok(opened),
                // What a post of ours has answered counts even without its key.
                opened => Ok(Opened::Event(opened.event().unwrap_or(outer))),
            },
            (ENCRYPTED, None) if room.is_encrypted() => Ok(Opened::Undecrypted(Unreadable::NoKey)),
            // No client encrypts these, and none is taken as words.
            _ if !encrypted || outer.redacts.is_some() || outer.state_key.is_some() || outer.kind == REACTION => {
                Ok(Opened::Event(outer))
            }
            _ if Message::of(&outer).is_some() => Ok(Opened::Unreadable(Unreadable::NotEncrypted)),
            _ => Ok(Opened::Void),
        }
    }

    /// The type and content to put on the wire.
    pub async fn encrypt<'a>(
        &self,
        room: &Room,
        kind: &'a str,
        content: &Value,
    ) -> Result<(&'a str, Value), MatrixError> {
        let content = if kind == MESSAGE { compose::printable(content.clone()) } else { content.clone() };
        // All of a reaction would be in the clear anyway, and Cinny shows an encrypted one as a message once it is gone.
        if !room.is_encrypted() || kind == REACTION {
            return Ok((kind, content));
        }
        self.publish_keys().await?;
        let crypto = self.crypto().ok_or(MatrixError::ForeignKeys)?;
        crypto.set_signed_only(self.signed_only());
        let mut encrypted = Box::pin(crypto.encrypt(&self.api, room, kind, &content)).await?;
        // In the clear too, so that a device that has lost its keys can still find the send.
        for key in [SEND_ID, ANSWERS] {
            if let Some(value) = content.get(key) {
                encrypted[key] = value.clone();
            }
        }
        Ok((ENCRYPTED, encrypted))
    }
}
