//! What each conversation's turns have started and for whom, and the lowest rights that it has served.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::error::Result;
use super::store::FILE;
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey, SessionId};
use crate::rights::{Asker, Work};
use crate::support::{HOUR, Millis, now};

/// A chat waits this long for news from an earlier conversation in which none of its work is known to run.
const WATCH: Millis = 30 * 24 * HOUR;
const HAS_OPEN_WORK: &str = "EXISTS (SELECT 1 FROM work, json_each(pieces) AS piece
    WHERE work.session_id = watch.session_id AND piece.value ->> 'run' IS NOT NULL)";

impl Tables<'_> {
    /// Keeps the last asker among those with the lowest rights, unless those are full.
    pub fn note_guest(self, session_id: &SessionId, asker: &Asker) -> Result<()> {
        if asker.rights.is_full() || self.guest(session_id.as_str())?.is_some_and(|known| known.rights < asker.rights) {
            return Ok(());
        }
        self.run("INSERT OR REPLACE INTO guest VALUES (?, ?)", (session_id, serde_json::to_string(asker)?)).map(drop)
    }

    fn guest(self, session_id: &str) -> Result<Option<Asker>> {
        Ok(self.values("SELECT asker FROM guest WHERE session_id = ?", [session_id])?.pop())
    }

    pub fn work(self, session_id: &str) -> Result<Vec<Work>> {
        Ok(self.values("SELECT pieces FROM work WHERE session_id = ?", [session_id])?.pop().unwrap_or_default())
    }

    /// Also has each chat that asked this conversation watch it from then on. Gives the chats that did not before.
    pub fn store_work(self, session_id: &SessionId, pieces: &[Work]) -> Result<Vec<ChatId>> {
        self.run("INSERT OR REPLACE INTO work VALUES (?, ?)", (session_id, serde_json::to_string(pieces)?))?;
        let mut new = Vec::new();
        for asker in
            pieces.iter().filter_map(|work| work.asker.as_ref()).filter(|asker| asker.session_id == *session_id)
        {
            let watch = "INSERT OR IGNORE INTO watch SELECT id, ?, ? FROM chat WHERE id = ?";
            new.extend((self.run(watch, (session_id, asker.time, asker.chat))? > 0).then_some(asker.chat));
        }
        Ok(new)
    }

    /// The time of the last turn of a conversation that the chat has looked at.
    pub fn watched_until(self, chat: ChatId, session_id: &SessionId) -> Result<Option<Millis>> {
        let until = "SELECT until FROM watch WHERE chat = ? AND session_id = ?";
        Ok(self.rows(until, (chat, session_id), |row| Ok(row.get(0)?))?.pop())
    }

    pub fn watch_from(self, chat: ChatId, session_id: &SessionId, time: Millis) -> Result<()> {
        self.run("UPDATE watch SET until = ? WHERE chat = ? AND session_id = ?", (time, chat, session_id)).map(drop)
    }

    /// Ends the watches of a room's chats that have had no news for long, and gives those with work that may run.
    pub fn review_watches(self, room: RoomKey) -> Result<Vec<(ChatId, SessionId)>> {
        let here = "chat IN (SELECT id FROM chat WHERE room = ?)";
        let is_earlier = "session_id IS NOT (SELECT session_id FROM chat WHERE id = watch.chat)";
        let end = format!("DELETE FROM watch WHERE {here} AND until < ? AND {is_earlier} AND NOT {HAS_OPEN_WORK}");
        self.run(&end, (room, now() - WATCH))?;
        let open = format!("SELECT chat, session_id FROM watch WHERE {here} AND {HAS_OPEN_WORK}");
        self.rows(&open, [room], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

/// What the journal knows of who has asked one conversation.
#[derive(Default)]
pub struct Asked {
    pub pieces: Vec<Work>,
    pub guest: Option<Asker>,
    /// Those that have no outcome yet, by their message IDs.
    pub requests: Vec<(String, Asker)>,
}

/// This reads the journal in `directory` without its lock, since DSH can open
/// a turn before the bridge has opened or migrated it, or while that row is off.
pub fn peek(directory: &Path, session_id: &str) -> Result<Asked> {
    let path = directory.join(FILE);
    if !path.try_exists()? {
        return Ok(Default::default());
    }
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let tables = Tables(&connection);
    match tables.number("PRAGMA user_version", [])? {
        ..2 => Ok(Default::default()),
        2 => {
            let pieces = "SELECT work.value FROM chat, json_each(state, '$.work') AS work WHERE session_id = ?";
            let pieces: Vec<Work> = tables.values(pieces, [session_id])?;
            let guest = Asker::lowest(pieces.iter().filter_map(|work| work.asker.clone()));
            Ok(Asked { pieces, guest: guest.filter(|guest| !guest.rights.is_full()), requests: Vec::new() })
        }
        _ => {
            let requests = "SELECT json_array(coalesce(it ->> 'id', it ->> 'message_id'), it -> 'asker')
                FROM (SELECT flight AS it FROM in_flight UNION ALL SELECT due FROM reply_due)
                WHERE it ->> 'session_id' = ? AND it ->> 'asker' IS NOT NULL";
            let requests = tables.values(requests, [session_id])?;
            Ok(Asked { pieces: tables.work(session_id)?, guest: tables.guest(session_id)?, requests })
        }
    }
}
