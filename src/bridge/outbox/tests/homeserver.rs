//! A homeserver with one room, on loopback. Its state outlives the runtime that serves it.

use std::collections::{HashMap, VecDeque};
use std::future::ready;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use url::Url;

use crate::support::lock;
use crate::testing;

pub const USER: &str = "@wren:hs.test";
pub const ROOM: &str = "!room:hs.test";

/// What becomes of one request to send.
#[derive(Clone, Copy, Debug)]
pub enum Fate {
    Answered,
    Dropped,
    StoredAndDropped,
    StoredAndFailed,
    RateLimited,
    Refused,
}

#[derive(Default)]
pub struct Homeserver {
    /// Past the script, every send is answered.
    pub script: VecDeque<Fate>,
    pub events: Vec<Value>,
    pub transactions: HashMap<String, String>,
}

impl Homeserver {
    fn store(&mut self, transaction: &str, content: &Value) -> String {
        let events = &mut self.events;
        let append = || {
            let id = format!("${}", events.len());
            events.push(json!({
                "event_id": id, "type": "m.room.message", "sender": USER, "origin_server_ts": 1, "content": content,
            }));
            id
        };
        self.transactions.entry(transaction.to_owned()).or_insert_with(append).clone()
    }

    fn send(&mut self, transaction: &str, content: &Value) -> Option<(u16, Value)> {
        let fate = self.script.pop_front().unwrap_or(Fate::Answered);
        let mut store = || self.store(transaction, content);
        match fate {
            Fate::Answered => Some((200, json!({"event_id": store()}))),
            Fate::Dropped => None,
            Fate::StoredAndDropped => Some(store()).and(None),
            Fate::StoredAndFailed => Some(store()).and(Some((502, json!({})))),
            Fate::RateLimited => Some((429, json!({"retry_after_ms": 100}))),
            Fate::Refused => Some((403, json!({"errcode": "M_FORBIDDEN"}))),
        }
    }

    /// A position in the stream is a count of events. `None` hangs up.
    fn answer(&mut self, url: &Url, body: &Value) -> Option<(u16, Value)> {
        let body = match url.path_segments()?.next_back()? {
            "versions" => json!({"versions": []}),
            "whoami" => json!({"user_id": USER, "device_id": "DEVICE"}),
            "sync" => json!({"next_batch": self.events.len().to_string(), "rooms": {"join": {ROOM: {}}}}),
            "messages" => {
                let from = url.query_pairs().find(|(key, _)| key == "from").map_or(0, |(_, at)| at.parse().unwrap());
                // One event a page, so that a search has to follow the pages.
                let page = |event| json!({"chunk": [event], "end": (from + 1).to_string()});
                self.events.get(from).map_or(json!({}), page)
            }
            transaction if url.path().contains("/send/") => return self.send(transaction, body),
            _ => return Some((404, json!({"errcode": "M_UNRECOGNIZED"}))),
        };
        Some((200, body))
    }
}

pub fn serve(server: Arc<Mutex<Homeserver>>) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = Url::parse(&format!("http://{}", listener.local_addr().unwrap())).unwrap();
    tokio::spawn(testing::serve(listener, move |url, body| ready(lock(&server).answer(&url, &body))));
    address
}
