//! Whose answers, commands and remote mail count, and who was refused for want of proof.

use ruma::{OwnedUserId, UserId};

use super::client::Client;
use super::crypto::status::{Doubt, Proof, Unverified};
use super::error::MatrixError;
use super::events::event::Event;
use super::room::state::Room;
use crate::support::lock;

const MAX_UNVERIFIED: usize = 50;

impl Client {
    /// Why the event may not be its sender's, if a homeserver could have forged it. In a plain room its word is all we have.
    pub async fn doubt(&self, room: &Room, event: &Event) -> Result<Option<Doubt>, MatrixError> {
        match self.crypto().zip(event.encryption.as_ref()) {
            _ if !room.is_encrypted() => Ok(None),
            Some((crypto, encryption)) => Box::pin(crypto.doubt(encryption)).await,
            None => Ok(Some(Doubt::Unsigned)),
        }
    }

    /// The same on a fresh list of the sender's devices, for a session that may have been verified a moment ago.
    pub async fn doubt_anew(&self, room: &Room, event: &Event) -> Result<Option<Doubt>, MatrixError> {
        if let Some(crypto) = self.crypto() {
            Box::pin(crypto.refresh_devices(&self.api, &event.sender)).await;
        }
        self.doubt(room, event).await
    }

    /// Each verified user, and whether they are a verifier still.
    pub(super) fn signed_only(&self) -> Vec<(OwnedUserId, bool)> {
        let verifiers = lock(&self.verifiers);
        lock(&self.verified).iter().map(|user_id| (user_id.clone(), verifiers.contains(user_id))).collect()
    }

    /// Keeps the status told of a sender's last event that needed proof.
    pub fn note_doubt(&self, sender: &UserId, doubt: Option<Doubt>) {
        let mut unverified = lock(&self.unverified);
        let before = unverified.remove(sender);
        if let Some(doubt) = doubt.filter(|_| unverified.len() < MAX_UNVERIFIED) {
            unverified.insert(sender.to_owned(), doubt);
            if before != Some(doubt) {
                tracing::warn!("an event from {sender} was not trusted: {doubt}");
            }
        }
    }

    pub async fn proof_of(&self, user_id: &UserId) -> Option<Proof> {
        Box::pin(self.crypto()?.proof_of(user_id)).await
    }

    pub fn is_from_this_device(&self, event: &Event) -> bool {
        let device = event.encryption.as_ref().and_then(|encryption| encryption.sender_device.as_ref());
        event.sender == self.user_id() && device == Some(&self.api.session.device_id)
    }

    pub fn unverified(&self) -> Vec<Unverified> {
        lock(&self.unverified)
            .iter()
            .map(|(user_id, doubt)| Unverified { user_id: user_id.to_string(), doubt: *doubt })
            .collect()
    }

    pub async fn accept_identity(&self, user_id: &UserId) -> Result<(), MatrixError> {
        Box::pin(self.crypto().ok_or(MatrixError::ForeignKeys)?.accept_identity(user_id)).await?;
        self.note_doubt(user_id, None);
        self.new_keys.send_replace(());
        Ok(())
    }
}
