//! What a room's history setting shows one of its members. It goes by the order of events, since a member's own server
//! chooses the time on their joining.

use ruma::EventId;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::state::Room;
use crate::matrix::api::{Api, Page};
use crate::matrix::error::MatrixError;
use crate::matrix::events::event;

const MEMBER: &str = "m.room.member";
const HISTORY: &str = "m.room.history_visibility";
const PAGE_SIZE: &str = "500";
const MAX_PAGES: usize = 10;

/// The state that decides whether a member is shown an event, at one point of the room's history.
#[derive(Clone)]
pub struct View {
    user_id: String,
    history: String,
    membership: String,
    encrypted: bool,
    /// They have joined at this point or after it.
    joins_later: bool,
}

impl View {
    pub fn present(room: &Room, user_id: &str) -> Self {
        let state = room.state();
        let joined = state.roster.joined_since(user_id).is_some();
        let membership = match state.roster.has(user_id) {
            true if joined => "join",
            true => "invite",
            false => "leave",
        };
        Self {
            user_id: user_id.to_owned(),
            history: state.history_visibility.clone().unwrap_or_default(),
            membership: membership.to_owned(),
            encrypted: state.encryption.is_some(),
            joins_later: joined,
        }
    }

    /// Whether the room's setting keeps earlier events from someone who comes later.
    pub fn is_closed(&self) -> bool {
        matches!(&*self.history, "joined" | "invited")
    }

    /// By the history setting alone.
    fn is_allowed(&self) -> bool {
        match (&*self.history, &*self.membership) {
            (_, "join") | ("world_readable", _) | ("invited", "invite") => true,
            _ => !self.is_closed() && self.joins_later,
        }
    }

    /// Nobody is given the keys of what was encrypted before their invitation.
    pub fn shows(&self) -> bool {
        self.is_allowed() && (!self.encrypted || matches!(&*self.membership, "join" | "invite"))
    }

    /// Moves to just before this event. An earlier state that the server leaves out counts as the strictest.
    pub fn step_back(&mut self, raw: &RawValue) {
        let Some(event) = raw.get().contains("\"state_key\"").then(|| event::parse(raw.get())).flatten() else {
            return;
        };
        let before = |key: &str, strictest: &str| {
            event["unsigned"]["prev_content"][key].as_str().unwrap_or(strictest).to_owned()
        };
        if event["type"] == HISTORY && event["state_key"] == "" {
            self.history = before("history_visibility", "joined");
        } else if event["type"] == MEMBER && event["state_key"] == *self.user_id {
            self.membership = before("membership", "leave");
            self.joins_later |= self.membership == "join";
        }
    }
}

/// The changes of membership and of the history setting that have followed an event, oldest first.
pub struct Changes(Vec<Box<RawValue>>);

impl Changes {
    /// Whether the member is shown the event.
    pub fn shows_event(&self, mut view: View) -> bool {
        self.0.iter().rev().for_each(|change| view.step_back(change));
        view.shows()
    }

    /// Whether the history setting shows them the event and all that has followed it.
    pub fn shows_all_since(&self, mut view: View) -> bool {
        self.0.iter().rev().all(|change| {
            view.step_back(change);
            view.is_allowed()
        })
    }
}

impl Api {
    /// The `state` of `/context` is not used, since some servers give the present state there.
    pub async fn changes_since(&self, room: &Room, id: &EventId) -> Result<Changes, MatrixError> {
        #[derive(Deserialize)]
        struct Context {
            #[serde(default)]
            events_after: Vec<Box<RawValue>>,
            end: String,
        }
        let filter = json!({"types": [MEMBER, HISTORY], "lazy_load_members": true}).to_string();
        let get = |path: &[&str], limit| self.get(path).query("filter", &*filter).query("limit", limit);
        let Context { events_after: mut changes, end: mut from } =
            get(&["rooms", room.id.as_str(), "context", id.as_str()], "0").json().await?;
        for _ in 0..MAX_PAGES {
            let request = get(&["rooms", room.id.as_str(), "messages"], PAGE_SIZE);
            let Page { chunk, end } = request.query("dir", "f").query("from", &*from).json().await?;
            changes.extend(chunk.into_iter().filter(|raw| raw.get().contains("\"state_key\"")));
            match end.filter(|end| *end != from) {
                Some(end) => from = end,
                None => return Ok(Changes(changes)),
            }
        }
        Err(MatrixError::TooLarge)
    }
}

#[cfg(test)]
#[test]
fn a_member_is_shown_what_the_setting_at_the_time_allows() {
    let change = |word: &str| {
        let (kind, state_key, key) = match word {
            "join" | "invite" | "leave" => (MEMBER, "@bo:x", "membership"),
            _ => (HISTORY, "", "history_visibility"),
        };
        let event = json!({"type": kind, "state_key": state_key, "unsigned": {"prev_content": {key: word}}});
        serde_json::value::to_raw_value(&event).unwrap()
    };
    // Each word is what a later change has replaced.
    for (history, encrypted, replaced, expected) in [
        ("joined", false, &["join"][..], (true, true)),
        ("joined", false, &["invite"], (false, false)),
        ("invited", false, &["invite"], (true, true)),
        ("invited", false, &["leave", "invite"], (false, false)),
        ("shared", false, &["leave", "invite"], (true, true)),
        ("shared", true, &["leave", "invite"], (false, true)),
        ("shared", false, &["joined", "leave"], (false, false)),
        ("joined", false, &["shared", "leave"], (true, false)),
        ("joined", false, &["join", "leave"], (true, false)),
    ] {
        let (user_id, history, membership) = ("@bo:x".into(), history.to_owned(), "join".into());
        let view = View { user_id, history, membership, encrypted, joins_later: true };
        let changes = Changes(replaced.iter().map(|word| change(word)).collect());
        let found = (changes.shows_event(view.clone()), changes.shows_all_since(view.clone()));
        assert_eq!(found, expected, "{} {replaced:?}", view.history);
    }
}
