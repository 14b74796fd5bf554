//! Asks which devices other people have.

use std::collections::BTreeMap;
use std::time::Duration;

use ruma::api::IncomingResponse;
use ruma::api::client::keys::get_keys;
use ruma::{OwnedUserId, TransactionId, UserId};
use serde_json::{Map, Value, json};

use super::machine::Crypto;
use super::store::failed;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;

/// For a request that our homeserver passes on to another.
pub(super) const REMOTE_TIMEOUT: Duration = Duration::from_secs(60);
const VERIFIER_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_VERIFYING: usize = 20;

/// The answer to a query or claim, and the users whose server it did not reach. Any section may be missing or null,
/// and one bad entry must not hide everyone else's.
pub(super) fn read_answer<R: IncomingResponse>(
    mut answer: Value,
    sections: &[&str],
    users: &[OwnedUserId],
) -> Result<(R, Vec<OwnedUserId>), MatrixError> {
    let is_failure = |user_id: &&OwnedUserId| answer["failures"].get(user_id.server_name().as_str()).is_some();
    let has_keys =
        |user_id: &UserId| answer[sections[0]][user_id.as_str()].as_object().is_some_and(|it| !it.is_empty());
    let unreached: Vec<_> = users.iter().filter(is_failure).filter(|user_id| !has_keys(user_id)).cloned().collect();
    let (answer, mut kept) = (answer.as_object_mut().ok_or(MatrixError::Malformed)?, Map::new());
    for section in sections {
        let mut entries = answer.remove(*section).unwrap_or_default();
        let entry = |user_id: &OwnedUserId| {
            let keys = entries.get_mut(user_id.as_str()).filter(|keys| keys.is_object())?;
            Some((user_id.to_string(), keys.take()))
        };
        let reached = users.iter().filter(|user_id| !unreached.contains(user_id));
        kept.insert((*section).to_owned(), Value::Object(reached.filter_map(entry).collect()));
    }
    let response = R::try_from_http_response(http::Response::new(Value::Object(kept).to_string()));
    Ok((response.or(Err(MatrixError::Malformed))?, unreached))
}

impl Crypto {
    /// Gives the machine these users' devices. Also gives the answer, and the users whose server it did not reach.
    async fn query(
        &self,
        api: &Api,
        users: &[OwnedUserId],
        limit: Duration,
    ) -> Result<(get_keys::v3::Response, Vec<OwnedUserId>), MatrixError> {
        let asked: BTreeMap<_, [u8; 0]> = users.iter().map(|user_id| (user_id, [])).collect();
        let request = api.post(&["keys", "query"], &json!({"device_keys": asked, "timeout": 10_000})).within(limit);
        let sections = ["device_keys", "master_keys", "self_signing_keys", "user_signing_keys"];
        let (answer, unreached) = read_answer::<get_keys::v3::Response>(request.json().await?, &sections, users)?;
        if unreached.len() < users.len() {
            let _changing = self.changing.lock().await;
            self.shared.devices_changed();
            self.machine.mark_request_as_sent(&TransactionId::new(), &answer).await.map_err(failed)?;
        }
        Ok((answer, unreached))
    }

    /// Out of turn, for a caller that waits for nobody else.
    pub(super) async fn query_now(
        &self,
        api: &Api,
        users: &[OwnedUserId],
        limit: Duration,
    ) -> Result<get_keys::v3::Response, MatrixError> {
        let (answer, unreached) = self.query(api, users, limit).await?;
        if unreached.is_empty() { Ok(answer) } else { Err(MatrixError::Server) }
    }

    /// The work of the lists' queue.
    pub(super) async fn list(&self, api: &Api, mut users: Vec<OwnedUserId>) -> Result<Vec<OwnedUserId>, MatrixError> {
        users.retain(|user_id| self.lists.is_tracked(user_id));
        if users.is_empty() {
            return Ok(users);
        }
        let (_, unreached) = self.query(api, &users, REMOTE_TIMEOUT).await?;
        let needs_session = |user_id: &OwnedUserId| self.rollback.is_recent() || self.broken.has_any(user_id);
        self.sessions.queue.ask(users.into_iter().filter(|id| !unreached.contains(id)).filter(needs_session));
        Ok(unreached)
    }

    /// The machine drops a request from a device that it does not know, and that device is often brand new.
    pub async fn expect_verification(&self, api: &Api, user_id: OwnedUserId) {
        let _ = self.query_now(api, std::slice::from_ref(&user_id), VERIFIER_TIMEOUT).await;
        self.verifying.send_modify(|known| {
            known.retain(|other| *other != user_id);
            known.insert(0, user_id);
            known.truncate(MAX_VERIFYING);
        });
    }
}

#[cfg(test)]
mod tests {
    use ruma::owned_user_id;

    use super::*;

    #[test]
    fn only_a_failure_of_their_server_leaves_users_unreached() {
        let users = [owned_user_id!("@a:far"), owned_user_id!("@b:far")];
        let failures = json!({"far": {}});
        for (answer, listed, unreached) in [
            (json!({"failures": failures}), 0, 2),
            (json!({}), 0, 0),
            (json!({"device_keys": null, "failures": null}), 0, 0),
            // An empty list beside a failure would have the machine delete the user's devices.
            (json!({"device_keys": {"@a:far": {}, "@b:far": {"D": {}}}, "failures": failures}), 1, 1),
            (json!({"device_keys": {"@a:far": 7, "@b:far": {}, "@unasked:far": {}, "junk": {}}}), 1, 0),
        ] {
            let read = read_answer::<get_keys::v3::Response>(answer.clone(), &["device_keys"], &users).unwrap();
            assert_eq!((read.0.device_keys.len(), read.1.len()), (listed, unreached), "{answer}");
        }
    }
}
