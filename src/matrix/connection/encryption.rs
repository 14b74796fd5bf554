//! Where encryption meets the connection. A device stays on the light path, with no keys and no store, until its
//! first encrypted room. From then on every sync goes through the machine, or its room keys would be swallowed.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use super::Connection;
use super::stream::Subscription;
use crate::matrix::api::ApiError;
use crate::matrix::crypto::{self, Changes, Crypto, Opened};
use crate::matrix::event::{ENCRYPTED, Event, REACTION, SEND_ID};
use crate::matrix::room::Room;
use crate::matrix::status::{Detail, DeviceStatus};

impl Connection {
    /// `None` on the light path, and on a device whose keys are another client's.
    pub(super) fn crypto(&self) -> Option<&Crypto> {
        self.crypto.get()?.as_ref()
    }

    pub fn device(&self) -> DeviceStatus {
        self.crypto().map_or_else(
            || DeviceStatus { id: self.api.session.device_id.clone(), ..Default::default() },
            Crypto::status,
        )
    }

    async fn start_crypto(&self) -> Result<Option<&Crypto>, ApiError> {
        let open = || async {
            let crypto = Box::pin(Crypto::open(&self.directory, &self.api)).await?;
            if crypto.is_none() {
                self.api.session.abandon_device()?;
            }
            Ok::<_, ApiError>(crypto)
        };
        Ok(self.crypto.get_or_try_init(open).await?.as_ref())
    }

    /// Others can encrypt for this device only once its keys are on the server.
    pub async fn publish_keys(&self) -> Result<(), ApiError> {
        match self.start_crypto().await? {
            Some(crypto) => Box::pin(crypto.flush(&self.api)).await,
            None => Ok(()),
        }
    }

    /// Gives a sync's changes to the machine, starting it if it is time, and tells whether events that wait are worth another try.
    pub(super) async fn receive_keys(
        &self,
        rooms: &[Arc<Subscription>],
        body: &[u8],
        first: bool,
    ) -> Result<bool, ApiError> {
        let encrypted = || rooms.iter().map(|subscription| &subscription.room).filter(|room| room.is_encrypted());
        if encrypted().next().is_some() || (first && crypto::has_store(&self.directory, &self.api)) {
            self.start_crypto().await?;
        }
        let Some(crypto) = self.crypto() else { return Ok(false) };
        let changes: Changes = serde_json::from_slice(body).or(Err(ApiError::Malformed))?;
        let brought_keys = Box::pin(crypto.receive(&self.api, changes, first)).await?;
        for room in encrypted().filter(|room| room.state().untracked) {
            Box::pin(crypto.track(&self.api, room)).await?;
            room.state().untracked = false;
        }
        Ok(brought_keys)
    }

    /// Runs the machine's background work once there is a machine and its keys are on the server.
    pub(super) async fn maintain_keys(&self) {
        let _ = self.link.subscribe().wait_for(|link| *link == super::Link::Up && self.crypto().is_some()).await;
        if let Some(crypto) = self.crypto() {
            Box::pin(crypto.maintain(&self.api, &self.vault, &self.unlocked)).await;
        }
    }

    /// The event in `raw`, if it can be taken as its sender's words.
    pub async fn open(&self, room: &Room, raw: &RawValue) -> Result<Option<Event>, ApiError> {
        let Some(outer) = Event::read(raw) else { return Ok(None) };
        Ok(self.unseal(room, raw, outer, room.is_encrypted()).await?.event())
    }

    /// Where the room is `encrypted`, anyone between us and the sender could have written a message in the clear.
    pub(super) async fn unseal(
        &self,
        room: &Room,
        raw: &RawValue,
        outer: Event,
        encrypted: bool,
    ) -> Result<Opened, ApiError> {
        match (outer.kind.as_str(), self.crypto()) {
            (ENCRYPTED, Some(crypto)) => Box::pin(crypto.decrypt(&self.api, room, raw, &outer)).await,
            (ENCRYPTED, None) if room.is_encrypted() => Ok(Opened::Sealed),
            // No client encrypts these two, and neither is taken as words.
            _ if !encrypted || outer.redacts.is_some() || outer.kind == REACTION => Ok(Opened::Event(outer)),
            _ => Ok(Opened::Void),
        }
    }

    /// The type and content to put on the wire.
    pub async fn seal<'a>(&self, room: &Room, kind: &'a str, content: &Value) -> Result<(&'a str, Value), ApiError> {
        if !room.is_encrypted() {
            return Ok((kind, content.clone()));
        }
        let crypto = match self.crypto.get() {
            Some(crypto) => crypto.as_ref().ok_or(Detail::EncryptionNeedsPassword)?,
            // The room has just turned encrypted and the machine is starting, so the outbox should try again.
            None => return Err(ApiError::Unreachable),
        };
        let mut sealed = Box::pin(crypto.encrypt(&self.api, room, kind, content)).await?;
        // In the clear too, so that a device that has lost its keys can still find the send.
        sealed[SEND_ID] = content[SEND_ID].clone();
        Ok((ENCRYPTED, sealed))
    }
}
