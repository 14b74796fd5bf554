//! The card's buttons for identities, verification and the recovery key.

use std::sync::Arc;

use ruma::UserId;

use crate::bridge::account::Account;
use crate::bridge::error::Result;
use crate::bridge::status::codes::Detail;
use crate::bridge::supervisor::Bridge;

impl Bridge {
    fn running_account(&self) -> Result<Arc<Account>> {
        Ok(self.rooms().ok_or(Detail::ServerUnreachable)?.account.clone())
    }

    pub async fn accept_identity(&self, user_id: &str) -> Result<()> {
        let (account, Ok(user_id)) = (self.running_account()?, UserId::parse(user_id)) else { return Ok(()) };
        Ok(account.client.accept_identity(&user_id).await?)
    }

    /// The person has compared the emoji on the card with those in their client.
    pub async fn confirm_verification(&self, flow_id: &str, matches: bool) -> Result<()> {
        Ok(self.running_account()?.client.confirm_verification(flow_id, matches).await?)
    }

    pub fn reset_identity(&self) -> Result<()> {
        self.running_account().map(|account| account.client.reset_identity())
    }

    /// A key that we made, until the person says that they have a copy.
    pub async fn unsaved_recovery_key(&self) -> Result<Option<String>> {
        Ok(self.running_account()?.recovery_keys.unsaved_key().await)
    }

    pub async fn mark_recovery_key_saved(&self) -> Result<()> {
        Ok(self.running_account()?.recovery_keys.mark_unsaved(false).await.or(Err(Detail::JournalUnavailable))?)
    }
}
