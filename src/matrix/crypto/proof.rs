//! Proof of a sender that a homeserver cannot forge: a device that its owner has cross-signed, under the identity
//! that we saw first.

use matrix_sdk_common::deserialized_responses::{AlgorithmInfo, EncryptionInfo, VerificationLevel, VerificationState};
use matrix_sdk_crypto::UserIdentity;
use ruma::UserId;

use super::machine::Crypto;
use super::status::{Doubt, Proof};
use super::store::failed;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::text;

const MAX_SESSIONS: usize = 10;
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

fn has_changed(identity: &matrix_sdk_crypto::OtherUserIdentity) -> bool {
    identity.identity_needs_user_approval() || identity.has_verification_violation()
}

impl Crypto {
    /// Why the sender of a decrypted event is not proven, if that is so.
    pub async fn doubt(&self, encryption: &EncryptionInfo) -> Result<Option<Doubt>, MatrixError> {
        let unchanged = match self.machine.get_identity(&encryption.sender, None).await.map_err(failed)? {
            None => return Ok(Some(Doubt::Unsigned)),
            // We hold our own identity's private keys, so nothing less will do for it.
            Some(UserIdentity::Own(own)) if !own.is_verified() => return Ok(Some(Doubt::OwnIdentityLocked)),
            Some(UserIdentity::Own(_)) => true,
            Some(UserIdentity::Other(other)) => !has_changed(&other),
        };
        if !unchanged {
            return Ok(Some(Doubt::IdentityChanged));
        }
        // A key from the backup or from another device says nothing about who made it.
        let direct =
            !matches!(encryption.verification_state, VerificationState::Unverified(VerificationLevel::None(_)));
        let (Some(device_id), AlgorithmInfo::MegolmV1AesSha2 { curve25519_key, .. }) =
            (&encryption.sender_device, &encryption.algorithm_info)
        else {
            return Ok(Some(Doubt::Unsigned));
        };
        let device = self.machine.get_device(&encryption.sender, device_id, None).await.map_err(failed)?;
        let signed = device.is_some_and(|device| {
            device.is_cross_signed_by_owner()
                && device.curve25519_key().is_some_and(|key| key.to_base64() == *curve25519_key)
        });
        Ok((!direct || !signed || encryption.forwarder.is_some()).then_some(Doubt::Unsigned))
    }

    /// If their server does not answer soon, the list that we have must do.
    pub async fn refresh_devices(&self, api: &Api, user_id: &UserId) {
        let _ = self.query_now(api, &[user_id.to_owned()], PATIENCE).await;
    }

    /// Whether the user has reset their identity, and nobody has accepted the new one.
    pub(super) async fn has_new_identity(&self, user_id: &UserId) -> Result<bool, MatrixError> {
        let identity = self.machine.get_identity(user_id, None).await.map_err(failed)?;
        Ok(matches!(identity, Some(UserIdentity::Other(other)) if has_changed(&other)))
    }

    /// From the keys that we have already. `None` while we know of no session of theirs.
    pub async fn proof_of(&self, user_id: &UserId) -> Option<Proof> {
        let identity = self.machine.get_identity(user_id, None).await.ok()?;
        let devices = self.machine.get_user_devices(user_id, None).await.ok()?;
        let (signed, unsigned): (Vec<_>, Vec<_>) =
            devices.devices().partition(|device| device.is_cross_signed_by_owner());
        let changed = matches!(identity, Some(UserIdentity::Other(other)) if has_changed(&other));
        let mut unsigned_sessions: Vec<_> = unsigned
            .iter()
            .map(|device| text::line(device.display_name().unwrap_or(device.device_id().as_str()), 60))
            .collect();
        unsigned_sessions.sort();
        unsigned_sessions.truncate(MAX_SESSIONS);
        let doubt = if changed { Some(Doubt::IdentityChanged) } else { signed.is_empty().then_some(Doubt::Unsigned) };
        (signed.len() + unsigned.len() > 0).then_some(Proof { doubt, unsigned_sessions })
    }

    /// Takes the user's present identity as the one to expect.
    pub async fn accept_identity(&self, user_id: &UserId) -> Result<(), MatrixError> {
        match self.machine.get_identity(user_id, None).await.map_err(failed)? {
            Some(identity @ UserIdentity::Other(_)) => {
                identity.withdraw_verification().await.map_err(failed)?;
                identity.pin().await.map_err(failed)?;
                self.shared.devices_changed();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
