//! Whose answers, commands and remote mail count, and who was refused for want of proof.

use super::Connection;
use crate::matrix::api::ApiError;
use crate::matrix::crypto::Opened;
use crate::matrix::event::Event;
use crate::matrix::room::Room;
use crate::matrix::status::{Detail, Doubt, Doubted};
use crate::support::lock;

const MAX_DOUBTED: usize = 50;

impl Connection {
    /// Whether the event is its sender's beyond what a homeserver could forge. In a plain room its word is all we have.
    pub async fn proves_sender(&self, room: &Room, event: &Event) -> Result<bool, ApiError> {
        let doubt = match self.crypto().zip(event.sealed.as_ref()) {
            _ if !room.is_encrypted() => return Ok(true),
            Some((crypto, sealed)) => Box::pin(crypto.doubt(sealed)).await?,
            None => Some(Doubt::Unsigned),
        };
        let mut doubted = lock(&self.doubted);
        let before = doubted.remove(&event.sender);
        if let Some(doubt) = doubt.filter(|_| doubted.len() < MAX_DOUBTED) {
            doubted.insert(event.sender.clone(), doubt);
            if before != Some(doubt) {
                tracing::warn!("an event from {} was not trusted: {doubt}", event.sender);
            }
        }
        Ok(doubt.is_none())
    }

    pub(super) async fn prove(&self, room: &Room, event: Event, wanted: bool) -> Result<Opened, ApiError> {
        let from_this_device = event.sender == self.user_id()
            && event
                .sealed
                .as_ref()
                .and_then(|sealed| sealed.sender_device.as_ref())
                .is_some_and(|device| *device == self.api.session.device_id);
        Ok(if !wanted || event.sealed.is_none() || from_this_device {
            Opened::Void
        } else if self.proves_sender(room, &event).await? {
            Opened::Event(event)
        } else {
            Opened::Sealed
        })
    }

    pub fn doubted(&self) -> Vec<Doubted> {
        lock(&self.doubted).iter().map(|(user_id, doubt)| Doubted { user_id: user_id.clone(), doubt: *doubt }).collect()
    }

    pub async fn accept_identity(&self, user_id: &str) -> Result<(), ApiError> {
        Box::pin(self.crypto().ok_or(Detail::EncryptionNeedsPassword)?.accept_identity(user_id)).await?;
        lock(&self.doubted).remove(user_id);
        self.unlocked.notify_one();
        Ok(())
    }
}
