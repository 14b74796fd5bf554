//! Notices a key store that has gone back to an older copy. Others could not read what its Olm sessions write, and
//! the server hands out one-time keys that it does not have.
//!
//! After each use of either, a count is raised in the store and then in the account's data. So the server's is the
//! higher one only after a rollback.

use ruma::SecondsSinceUnixEpoch;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::store::{StoredMachine, failed};
use crate::backoff::Backoff;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::support::{HOUR, Millis, is_older_than, now};

/// Its name in the key store, and with the device's ID its type of account data.
const NAME: &str = "dsh-parley.key_uses";
/// The machine keeps 50 on the server.
const MAX_ONE_TIME_KEYS: usize = 500;

/// A stored format.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    count: u64,
    /// When a rollback was last noticed, or 0.
    noticed: Millis,
}

#[derive(Default)]
pub struct Rollback {
    noticed: Millis,
    used: Notify,
}

fn kind(api: &Api) -> String {
    format!("{NAME}.{}", api.session.device_id)
}

async fn load(machine: &StoredMachine) -> Result<Stored, MatrixError> {
    Ok(machine.store().get_value(NAME).await.map_err(failed)?.unwrap_or_default())
}

impl Rollback {
    /// Also tells whether there has been one since the last start. The server then has no one-time key of ours left.
    pub async fn check(machine: &StoredMachine, api: &Api) -> Result<(Self, bool), MatrixError> {
        let mut stored = load(machine).await?;
        let published = match api.account_data(&kind(api)).await {
            Err(error) if error.is_refusal() => None,
            answer => answer?,
        };
        let ahead = published.and_then(|data| data["count"].as_u64()).filter(|count| *count > stored.count);
        if let Some(count) = ahead {
            tracing::warn!("the encryption store is an older copy, so its sessions are made anew");
            withdraw_one_time_keys(api).await?;
            stored = Stored { count, noticed: now() };
            machine.store().set_value(NAME, &stored).await.map_err(failed)?;
        }
        Ok((Self { noticed: stored.noticed, used: Notify::new() }, ahead.is_some()))
    }

    /// Whether a session that was made at this time may be behind the other device's.
    pub fn precedes(&self, made: SecondsSinceUnixEpoch) -> bool {
        i64::from(made.get()) < self.noticed / 1000
    }

    /// For so long each device gets a new session unasked, so that it sends us its room keys again.
    pub fn is_recent(&self) -> bool {
        !is_older_than(self.noticed, 24 * HOUR)
    }

    /// To be called once the store has the change.
    pub fn note_use(&self) {
        self.used.notify_one();
    }

    pub async fn count_uses(&self, machine: &StoredMachine, api: &Api) {
        let mut backoff = Backoff::up_to(300);
        let raise = || async {
            let mut stored = load(machine).await?;
            stored.count = stored.count.saturating_add(1);
            machine.store().set_value(NAME, &stored).await.map_err(failed)?;
            api.set_account_data(&kind(api), &json!({"count": stored.count})).await
        };
        loop {
            self.used.notified().await;
            while let Some(error) = raise().await.err().filter(MatrixError::is_temporary) {
                backoff.pause_at_least(error.retry_after()).await;
            }
            backoff.reset();
        }
    }
}

/// Claiming them is the only way to remove them. They would also clash with the IDs of the next that we upload.
async fn withdraw_one_time_keys(api: &Api) -> Result<(), MatrixError> {
    let (user_id, device_id) = (api.session.user_id.as_str(), api.session.device_id.as_str());
    let wanted = json!({"one_time_keys": {user_id: {device_id: "signed_curve25519"}}});
    for _ in 0..MAX_ONE_TIME_KEYS {
        let answer = match api.post(&["keys", "claim"], &wanted).json::<Value>().await {
            Err(error) if error.is_refusal() => break,
            answer => answer?,
        };
        let key = answer["one_time_keys"][user_id][device_id].as_object().and_then(|keys| keys.values().next());
        if key.is_none_or(|key| key["fallback"] == true) {
            break;
        }
    }
    Ok(())
}
