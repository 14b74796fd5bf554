//! A homeserver with one room, on loopback. Its state outlives the runtime that serves it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use crate::support::lock;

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

pub async fn serve(server: Arc<Mutex<Homeserver>>) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = Url::parse(&format!("http://{}", listener.local_addr().unwrap())).unwrap();
    let address = base.clone();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(exchange(stream, base.clone(), server.clone()));
        }
    });
    address
}

async fn exchange(stream: TcpStream, base: Url, server: Arc<Mutex<Homeserver>>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).await.ok()?;
    let url = base.join(head.split(' ').nth(1)?).ok()?;
    let (status, body) = lock(&server).answer(&url, &serde_json::from_slice(&body).unwrap_or_default())?;
    let body = body.to_string();
    let reply = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(reply.as_bytes()).await.ok()
}
