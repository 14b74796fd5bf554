//! Keeps room keys from the sessions that a verified user has not cross-signed. The machine's own rule for that would
//! hold for every member, so those sessions are blacklisted one by one instead.

use matrix_sdk_crypto::LocalTrust;
use ruma::OwnedUserId;

use super::machine::Crypto;
use super::store::failed;
use crate::matrix::error::MatrixError;
use crate::support::lock;

impl Crypto {
    /// Names each user who has verified, and whether only their cross-signed sessions get room keys now.
    pub fn set_signed_only(&self, users: Vec<(OwnedUserId, bool)>) {
        let mut before = lock(&self.signed_only);
        if *before != users {
            *before = users;
            self.shared.devices_changed();
        }
    }

    /// To be called before a key is shared. The machine replaces a key that a blacklisted session has.
    pub(super) async fn withhold_keys(&self, readers: &[OwnedUserId]) -> Result<(), MatrixError> {
        let signed_only = lock(&self.signed_only).clone();
        for (user_id, is_strict) in signed_only.iter().filter(|(user_id, _)| readers.contains(user_id)) {
            let is_same_identity = !self.has_new_identity(user_id).await?;
            let devices: Vec<_> =
                self.machine.get_user_devices(user_id, None).await.map_err(failed)?.devices().collect();
            for device in devices {
                let may_read = !is_strict || (is_same_identity && device.is_cross_signed_by_owner());
                if device.is_blacklisted() == may_read {
                    let trust = if may_read { LocalTrust::Unset } else { LocalTrust::BlackListed };
                    device.set_local_trust(trust).await.map_err(failed)?;
                }
            }
        }
        Ok(())
    }
}
