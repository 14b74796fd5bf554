//! A homeserver with two unencrypted rooms. A position in its stream is a count of events.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use crate::support::now;

pub const AGENT: &str = "@wren:hs.test";
pub const OWNER: &str = "@ada:hs.test";
pub const GUESTS: [&str; 3] = ["@bo:hs.test", "@cy:hs.test", "@di:hs.test"];
/// The owner's alone, and the one with the guests.
pub const DIRECT: &str = "!direct:hs.test";
pub const TEAM: &str = "!team:hs.test";

/// A status and a body. `None` hangs up.
pub type Reply = Option<(u16, Value)>;
/// Gets each request with its decoded path, and a function that has the server answer it.
pub type Proxy = Arc<dyn Fn(&str, &Url, &mut dyn FnMut(&Url) -> Reply) -> Reply + Send + Sync>;

#[derive(Default)]
pub struct Homeserver {
    pub events: Vec<Value>,
    pub is_down: bool,
    /// So many of the next sends are stored and not answered.
    pub unanswered_sends: usize,
    /// Set for Synapse's stock limits: when all that has been spent is given back.
    pub refilled_at: Option<Instant>,
    /// A sync that begins meanwhile is never answered.
    pub hangs: bool,
    pub proxy: Option<Proxy>,
    /// Who types in each room. Only a sync with no `since` that asks for it is told.
    pub typing: HashMap<&'static str, Vec<&'static str>>,
    /// How many such syncs there have been.
    pub typing_syncs: usize,
    account_data: Option<Value>,
    pub transactions: HashMap<String, String>,
}

pub type Shared = Arc<watch::Sender<Homeserver>>;

impl Homeserver {
    pub fn with_rooms() -> Shared {
        let mut server = Self::default();
        for (room, guests) in [(DIRECT, &[][..]), (TEAM, &GUESTS)] {
            server.set_state(room, "m.room.history_visibility", "", json!({"history_visibility": "shared"}));
            server.set_state(room, "m.room.join_rules", "", json!({"join_rule": "invite"}));
            [OWNER, AGENT].iter().chain(guests).for_each(|user| server.join(room, user));
        }
        Arc::new(watch::Sender::new(server))
    }

    pub fn join(&mut self, room: &str, user: &str) {
        self.set_state(room, "m.room.member", user, json!({"membership": "join"}));
    }

    pub fn set_state(&mut self, room: &str, kind: &str, key: &str, content: Value) {
        self.add(room, if key.is_empty() { OWNER } else { key }, kind, content);
        self.events.last_mut().unwrap()["state_key"] = key.into();
    }

    pub fn add(&mut self, room: &str, sender: &str, kind: &str, content: Value) -> String {
        let id = format!("${}", self.events.len());
        self.events.push(json!({
            "event_id": id, "room_id": room, "type": kind, "sender": sender, "origin_server_ts": now(), "content": content,
        }));
        id
    }

    fn between(&self, room: &str, from: usize, to: usize) -> Vec<(usize, &Value)> {
        let all = self.events.iter().enumerate().take(to).skip(from);
        all.filter(|(_, event)| event["room_id"] == room).collect()
    }

    fn sync(&mut self, url: &Url) -> Value {
        let since = number(url, "since");
        let wants_typing = since.is_none() && url.query().is_some_and(|query| query.contains("m.typing"));
        self.typing_syncs += usize::from(wants_typing);
        let (end, limit) = (self.events.len(), if since.is_some() { 50 } else { 1 });
        let rooms = [DIRECT, TEAM].into_iter().filter_map(|room| {
            let all = self.between(room, since.unwrap_or(0), end);
            let (older, newest) = all.split_at(all.len().saturating_sub(limit));
            let state: Vec<_> = older.iter().map(|(_, it)| it).filter(|it| it["state_key"].is_string()).collect();
            let events: Vec<_> = newest.iter().map(|(_, event)| event).collect();
            let before = newest.first()?.0.to_string();
            let timeline = json!({"events": events, "limited": !older.is_empty(), "prev_batch": before});
            let typists = self.typing.get(room).filter(|_| wants_typing);
            let typing =
                Vec::from_iter(typists.map(|users| json!({"type": "m.typing", "content": {"user_ids": users}})));
            Some((room, json!({"state": {"events": state}, "timeline": timeline, "ephemeral": {"events": typing}})))
        });
        let (join, account_data) = (rooms.collect::<HashMap<_, _>>(), Vec::from_iter(&self.account_data));
        json!({"next_batch": end.to_string(), "rooms": {"join": join}, "account_data": {"events": account_data}})
    }

    fn page(&self, room: &str, url: &Url) -> Value {
        let (from, to, limit) = (number(url, "from"), number(url, "to"), number(url, "limit").unwrap_or(10));
        let (is_forward, all) = (url.query_pairs().any(|pair| pair == ("dir".into(), "f".into())), self.events.len());
        let mut found = match is_forward {
            true => self.between(room, from.unwrap_or(0), to.unwrap_or(all)),
            false => self.between(room, to.unwrap_or(0), from.unwrap_or(all)).into_iter().rev().collect(),
        };
        found.truncate(limit);
        let end = found.last().map(|(at, _)| (at + usize::from(is_forward)).to_string());
        json!({"chunk": found.iter().map(|(_, event)| event).collect::<Vec<_>>(), "end": end})
    }

    fn send(&mut self, room: &str, kind: &str, transaction: &str, content: Value) -> Option<Value> {
        if !self.transactions.contains_key(transaction) {
            let id = self.add(room, AGENT, kind, content);
            self.transactions.insert(transaction.to_owned(), id);
        }
        let is_answered = self.unanswered_sends == 0;
        self.unanswered_sends = self.unanswered_sends.saturating_sub(1);
        is_answered.then(|| json!({"event_id": self.transactions[transaction]}))
    }

    /// Ten events at once, and then one every five seconds. Gives the wait if this one is too many.
    fn spend(&mut self) -> Option<Duration> {
        let (step, now) = (Duration::from_secs(5), Instant::now());
        let refilled_at = self.refilled_at?.max(now) + step;
        let wait = (refilled_at - now).checked_sub(step * 10).filter(|wait| !wait.is_zero());
        self.refilled_at = wait.map_or(Some(refilled_at), |_| self.refilled_at);
        wait
    }

    fn answer(&mut self, url: &Url, body: Value) -> Reply {
        let path = path_of(url);
        if let Some(wait) = (path.contains("/send/") || path.contains("/redact/")).then(|| self.spend()).flatten() {
            return Some((429, json!({"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": wait.as_millis()})));
        }
        let found = match path.split('/').skip(2).collect::<Vec<_>>()[..] {
            _ if self.is_down => return Some((502, json!({}))),
            ["media", ..] => return Some((500, json!({"errcode": "M_UNKNOWN"}))),
            [.., "versions"] => Some(json!({"versions": []})),
            [.., "whoami"] => Some(json!({"user_id": AGENT, "device_id": "D"})),
            // With another client's keys on its device, the bridge makes none.
            [.., "keys", "query"] => Some(json!({"device_keys": {AGENT: {"D": {"keys": {"ed25519:D": "other"}}}}})),
            [.., "sync"] => Some(self.sync(url)),
            [.., room, "messages"] => Some(self.page(room, url)),
            [.., room, "send", kind, transaction] => Some(self.send(room, kind, transaction, body)?),
            [.., room, "redact", id, transaction] => {
                Some(self.send(room, "m.room.redaction", transaction, json!({"redacts": id}))?)
            }
            [.., "event", id] => self.events.iter().find(|event| event["event_id"] == id).cloned(),
            [.., "account_data", kind] if body.is_object() => {
                self.account_data = Some(json!({"type": kind, "content": body}));
                Some(json!({}))
            }
            [.., "account_data", _] => self.account_data.as_ref().map(|data| data["content"].clone()),
            [.., "typing", _] | [.., "receipt", _, _] => Some(json!({})),
            _ => None,
        };
        Some(found.map_or((404, json!({"errcode": "M_NOT_FOUND"})), |found| (200, found)))
    }
}

fn path_of(url: &Url) -> String {
    percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into()
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    Some(url.query_pairs().find(|(key, _)| key == name)?.1.into())
}

pub fn number(url: &Url, name: &str) -> Option<usize> {
    parameter(url, name)?.parse().ok()
}

pub fn with_parameter(url: &Url, name: &str, value: Option<usize>) -> Url {
    let mut changed = url.clone();
    let others = url.query_pairs().filter(|(key, _)| key != name);
    changed.query_pairs_mut().clear().extend_pairs(others).extend_pairs(value.map(|value| (name, value.to_string())));
    changed
}

pub async fn answer(server: Shared, url: Url, body: Value) -> Reply {
    if server.borrow().hangs && url.path().ends_with("/sync") {
        return std::future::pending().await;
    }
    if let Some((since, millis)) = number(&url, "since").zip(number(&url, "timeout")) {
        let (mut changes, data) = (server.subscribe(), server.borrow().account_data.clone());
        let news = changes.wait_for(|now| now.is_down || now.events.len() > since || now.account_data != data);
        let _ = tokio::time::timeout(Duration::from_millis(millis as u64), news).await;
    }
    let mut answer = None;
    server.send_modify(|server| {
        answer = match server.proxy.clone() {
            Some(proxy) => proxy(&path_of(&url), &url, &mut |url| server.answer(url, body.clone())),
            None => server.answer(&url, body),
        }
    });
    answer
}
