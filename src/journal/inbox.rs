//! What each chat has not been handed yet, in the room's order.

use std::collections::HashMap;

use ruma::EventId;

use super::error::Result;
use super::record::{Kind, Quote, Record, Waiting};
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey};
use crate::support::{Millis, fits_within};

/// A record on its way in. `length` is what it would take of an envelope.
pub struct Arrival {
    pub chat: ChatId,
    pub kind: Kind,
    pub length: usize,
    pub record: Record,
}

/// Says which thread's chat a message went to, since its deletion also deletes its thread. A stored format.
pub fn chat_mark(event_id: &EventId, chat: ChatId) -> String {
    format!("chat:{event_id} {}", chat.0)
}

impl Tables<'_> {
    /// Appends records. Of the context before each trigger, what is past `budget` is evicted.
    pub fn append(self, room: RoomKey, arrivals: &[Arrival], budget: usize) -> Result<()> {
        let mut untrimmed = Vec::new();
        for Arrival { chat, kind, length, record } in arrivals {
            match (untrimmed.iter().position(|other| other == chat), kind) {
                (None, Kind::Context) => untrimmed.push(*chat),
                (Some(at), Kind::Trigger | Kind::Command) => {
                    self.evict_context(room, untrimmed.swap_remove(at), budget)?
                }
                _ => {}
            }
            self.run(
                "INSERT OR IGNORE INTO inbox (room, chat, event_id, kind, length, record) VALUES (?, ?, ?, ?, ?, ?)",
                (room, chat, record.event_id.as_str(), *kind as u8, length, serde_json::to_string(record)?),
            )?;
        }
        untrimmed.into_iter().try_for_each(|chat| self.evict_context(room, chat, budget))
    }

    /// Trims the context after the last trigger. The newest record stays, to carry the count.
    fn evict_context(self, room: RoomKey, chat: ChatId, budget: usize) -> Result<()> {
        let trigger =
            self.number("SELECT max(position) FROM inbox WHERE room = ? AND chat = ? AND kind > 0", (room, chat))?;
        let after = trigger.max(self.in_flight(chat)?.map_or(0, |flight| flight.through));
        let tail = self.rows(
            "SELECT position, length, omitted FROM inbox WHERE chat = ? AND position > ? ORDER BY position DESC",
            (chat, after),
            |row| Ok((row.get::<_, i64>(0)?, row.get::<_, usize>(1)?, row.get::<_, i64>(2)?)),
        )?;
        let mut fits = fits_within(budget);
        let fitting = tail.iter().take_while(|(_, length, _)| fits(*length)).count();
        // An envelope cuts a long paste, where it would drop a short remark.
        let kept = (fitting + usize::from(tail.get(fitting).is_some_and(|(_, length, _)| *length > budget / 2))).max(1);
        if kept < tail.len() {
            let oldest_kept = tail[kept - 1].0;
            let omitted: i64 = tail[kept..].iter().map(|(_, _, omitted)| omitted + 1).sum();
            self.run("DELETE FROM inbox WHERE chat = ? AND position > ? AND position < ?", (chat, after, oldest_kept))?;
            self.run("UPDATE inbox SET omitted = omitted + ? WHERE position = ?", [omitted, oldest_kept])?;
        }
        Ok(())
    }

    /// Removes a message and the quotes of it. Gives the envelopes in flight that may hold either.
    pub fn redact(self, room: RoomKey, event_id: &EventId) -> Result<Vec<(ChatId, String)>> {
        let changed = |sql| {
            self.rows(sql, (room, event_id.as_str()), |row| Ok((row.get::<_, ChatId>(0)?, row.get::<_, i64>(1)?)))
        };
        let own = changed(
            "DELETE FROM inbox WHERE room = ?1 AND (event_id = ?2 OR record ->> '$.edit_of' = ?2) RETURNING chat, position",
        )?;
        let quoting = changed(
            "UPDATE inbox SET record = json_remove(record, '$.quote') WHERE room = ? AND record ->> '$.quote.event_id' = ? RETURNING chat, position",
        )?;
        let mut flights = Vec::new();
        for (chat, position) in own.into_iter().chain(quoting) {
            flights.extend(
                self.in_flight(chat)?.filter(|flight| position <= flight.through).map(|flight| (chat, flight.id)),
            );
        }
        Ok(flights)
    }

    /// Gives a message that waits its new text. One that has been handed over gets a correction after it, under the
    /// edit's own ID, and this gives that record.
    pub fn edit(self, room: RoomKey, edit_id: &EventId, edited: Arrival, budget: usize) -> Result<Option<Record>> {
        let (key, mut record) = ((room, edited.record.event_id.as_str()), edited.record.clone());
        let waiting =
            self.records("SELECT position, kind, record FROM inbox WHERE room = ? AND event_id = ?", key)?.pop();
        if let Some(Waiting { position, kind, record: before }) = waiting {
            (record.rights, record.owner) = (record.rights.min(before.rights), record.owner && before.owner);
            self.run(
                "UPDATE inbox SET record = ?, length = ? WHERE position = ?",
                (serde_json::to_string(&record)?, edited.length, position),
            )?;
            if edited.kind == Kind::Trigger && kind == Kind::Context {
                self.remove_at(position)?;
            } else if self.in_flight(edited.chat)?.is_none_or(|flight| position > flight.through) {
                return Ok(None);
            }
        }
        self.run("DELETE FROM inbox WHERE room = ? AND record ->> '$.edit_of' = ?", key)?;
        if edited.kind == Kind::Context {
            record.edit_of = Some(std::mem::replace(&mut record.event_id, edit_id.to_owned()));
        }
        self.append(room, &[Arrival { record: record.clone(), ..edited }], budget)?;
        Ok(record.edit_of.is_some().then_some(record))
    }

    pub fn remove_event(self, room: RoomKey, event_id: &EventId) -> Result<()> {
        self.run("DELETE FROM inbox WHERE room = ? AND event_id = ?", (room, event_id.as_str())).map(drop)
    }

    /// Drops a chat's triggers and commands, and tells how many they were.
    pub fn drop_waiting(self, chat: ChatId) -> Result<usize> {
        self.run("DELETE FROM inbox WHERE chat = ? AND kind > 0", [chat])
    }

    /// How many triggers and commands wait in each chat that has any.
    pub fn waiting_by_chat(self) -> Result<HashMap<ChatId, usize>> {
        let all = "SELECT chat, count(*) FROM inbox WHERE kind > 0 GROUP BY chat";
        Ok(self.rows(all, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// Marks the triggers and commands from before `time` as expired.
    pub fn expire_before(self, room: RoomKey, time: Millis) -> Result<()> {
        let update = "UPDATE inbox SET record = json_set(record, '$.expired', json('true'))
            WHERE room = ? AND kind > 0 AND record ->> '$.time' < ?";
        self.run(update, (room, time)).map(drop)
    }

    /// Turns a chat's triggers up to `position` into context, and drops the commands. Tells whether there were any.
    pub fn demote_through(self, chat: ChatId, position: i64) -> Result<bool> {
        let commands = self.run("DELETE FROM inbox WHERE chat = ? AND kind = 2 AND position <= ?", (chat, position))?;
        let demote = "UPDATE inbox SET kind = 0 WHERE chat = ? AND kind = 1 AND position <= ?";
        Ok(commands + self.run(demote, (chat, position))? > 0)
    }

    /// The chat and the position of an event that waits.
    pub fn place_of(self, room: RoomKey, event_id: &EventId) -> Result<Option<(ChatId, i64)>> {
        let place = "SELECT chat, position FROM inbox WHERE room = ? AND event_id = ?";
        Ok(self.rows(place, (room, event_id.as_str()), |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    /// Whether an event waits, and is in no envelope yet.
    pub fn is_held_back(self, room: RoomKey, event_id: &EventId) -> Result<bool> {
        let Some((chat, position)) = self.place_of(room, event_id)? else { return Ok(false) };
        Ok(self.in_flight(chat)?.is_none_or(|flight| flight.through < position))
    }

    /// The chat that [`chat_mark`] has named for an event, if it still exists.
    pub fn marked_chat(self, room: RoomKey, event_id: &EventId) -> Result<Option<ChatId>> {
        let marked = "SELECT chat.id FROM seen JOIN chat ON chat.id = substr(seen.id, length(?2) + 1)
            WHERE seen.room = ?1 AND seen.id > ?2 AND seen.id < ?2 || ':'";
        Ok(self.rows(marked, (room, format!("chat:{event_id} ")), |row| Ok(row.get(0)?))?.pop())
    }

    /// The first record of a chat, of any kind.
    pub fn first_record(self, chat: ChatId) -> Result<Option<Record>> {
        Ok(self.values("SELECT record FROM inbox WHERE chat = ? ORDER BY position LIMIT 1", [chat])?.pop())
    }

    /// The quotes among a chat's first records, each with its record's position.
    pub fn quotes(self, chat: ChatId, records: usize) -> Result<Vec<(i64, Quote)>> {
        let quotes = "SELECT position, record -> 'quote' AS quote
            FROM (SELECT position, record FROM inbox WHERE chat = ? ORDER BY position LIMIT ?) WHERE quote IS NOT NULL";
        self.rows(quotes, (chat, records), |row| Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?)))
    }

    pub fn remove_quote(self, position: i64) -> Result<()> {
        self.run("UPDATE inbox SET record = json_remove(record, '$.quote') WHERE position = ?", [position]).map(drop)
    }

    /// How many triggers and commands wait in a room.
    pub fn waiting(self, room: RoomKey) -> Result<usize> {
        Ok(self.number("SELECT count(*) FROM inbox WHERE room = ? AND kind > 0", [room])? as usize)
    }

    pub fn is_waiting(self, room: RoomKey, event_id: &EventId) -> Result<bool> {
        Ok(self.number("SELECT 1 FROM inbox WHERE room = ? AND event_id = ?", (room, event_id.as_str()))? == 1)
    }

    /// The chats of a room that have something to do.
    pub fn busy_chats(self, room: RoomKey) -> Result<Vec<ChatId>> {
        let busy = "SELECT chat FROM inbox WHERE room = ?1 AND kind > 0
            UNION SELECT chat FROM in_flight JOIN chat ON chat.id = chat WHERE room = ?1";
        self.rows(busy, [room], |row| Ok(row.get(0)?))
    }

    /// The oldest triggers and commands.
    pub fn next_waiting(self, room: RoomKey, chat: ChatId, limit: usize) -> Result<Vec<Waiting>> {
        let oldest = "SELECT position, kind, record FROM inbox WHERE room = ? AND chat = ? AND kind > 0 ORDER BY position LIMIT ?";
        self.records(oldest, (room, chat, limit))
    }

    /// The newest trigger or command.
    pub fn last_waiting(self, room: RoomKey, chat: ChatId) -> Result<Option<Waiting>> {
        let newest = "SELECT position, kind, record FROM inbox WHERE room = ? AND chat = ? AND kind > 0 ORDER BY position DESC LIMIT 1";
        Ok(self.records(newest, (room, chat))?.pop())
    }

    /// The sender's newest trigger among the newest few that wait, so that a long queue does not slow each message.
    pub fn last_trigger_of(self, room: RoomKey, chat: ChatId, sender: &str) -> Result<Option<Waiting>> {
        let newest = "SELECT * FROM
            (SELECT position, kind, record FROM inbox WHERE room = ? AND chat = ? AND kind > 0 ORDER BY position DESC LIMIT 20)
            WHERE kind = 1 AND record ->> 'sender' = ? ORDER BY position DESC LIMIT 1";
        Ok(self.records(newest, (room, chat, sender))?.pop())
    }

    pub fn next_command(self, room: RoomKey, chat: ChatId) -> Result<Option<Waiting>> {
        let oldest = "SELECT position, kind, record FROM inbox WHERE room = ? AND chat = ? AND kind > 0 AND kind = 2 AND record ->> 'expired' IS NULL ORDER BY position LIMIT 1";
        Ok(self.records(oldest, (room, chat))?.pop())
    }

    /// The newest context before a position, oldest first, and how much older context there is or was.
    pub fn context_before(self, chat: ChatId, position: i64, limit: usize) -> Result<(Vec<Waiting>, usize)> {
        let all = self
            .number("SELECT sum(omitted + (kind = 0)) FROM inbox WHERE chat = ? AND position <= ?", (chat, position))?;
        let newest = "SELECT position, kind, record FROM inbox WHERE chat = ? AND kind = 0 AND position < ? ORDER BY position DESC LIMIT ?";
        let mut context = if all > 0 { self.records(newest, (chat, position, limit))? } else { Vec::new() };
        context.reverse();
        let older = all as usize - context.len();
        Ok((context, older))
    }

    pub fn remove_through(self, chat: ChatId, position: i64) -> Result<()> {
        self.run("DELETE FROM inbox WHERE chat = ? AND position <= ?", (chat, position)).map(drop)
    }

    /// Moves the files with no caption that came just before `request`, and are in no envelope, to its chat as context.
    pub fn take_files_for(self, request: &Record, from: ChatId, to: ChatId) -> Result<()> {
        let handed = self.in_flight(from)?.map_or(0, |flight| flight.through);
        let newest =
            "SELECT position, kind, record FROM inbox WHERE chat = ? AND position > ? AND record ->> 'sender' = ?
            AND position < (SELECT min(position) FROM inbox WHERE chat = ?) ORDER BY position DESC LIMIT 20";
        let earlier = self.records(newest, (from, handed, &request.sender, to))?;
        let in_room = Record { thread: None, ..request.clone() };
        for Waiting { position, record, .. } in
            earlier.iter().take_while(|it| it.record.bare && it.record.is_continued_by(&in_room))
        {
            self.run("UPDATE inbox SET chat = ? WHERE position = ?", (to, position))?;
            self.replace_at(*position, Kind::Context, record)?;
        }
        Ok(())
    }

    /// Makes what waits at a position into something else.
    pub fn replace_at(self, position: i64, kind: Kind, record: &Record) -> Result<()> {
        let update = "UPDATE inbox SET kind = ?, record = ? WHERE position = ?";
        self.run(update, (kind as u8, serde_json::to_string(record)?, position)).map(drop)
    }

    pub fn remove_at(self, position: i64) -> Result<()> {
        self.run("DELETE FROM inbox WHERE position = ?", [position]).map(drop)
    }

    pub fn remove_context(self, chat: ChatId, before: i64) -> Result<()> {
        self.run("DELETE FROM inbox WHERE chat = ? AND kind = 0 AND position < ?", (chat, before)).map(drop)
    }

    /// Empties a room's inbox, and gives the triggers that it held.
    pub fn drain(self, room: RoomKey) -> Result<Vec<Waiting>> {
        let triggers = self.records(
            "SELECT position, kind, record FROM inbox WHERE room = ? AND kind = 1 ORDER BY position",
            [room],
        )?;
        self.run("DELETE FROM inbox WHERE room = ?", [room])?;
        Ok(triggers)
    }

    fn records(self, sql: &str, parameters: impl rusqlite::Params) -> Result<Vec<Waiting>> {
        self.rows(sql, parameters, |row| {
            let kind = match row.get(1)? {
                1 => Kind::Trigger,
                2 => Kind::Command,
                _ => Kind::Context,
            };
            Ok(Waiting { position: row.get(0)?, kind, record: serde_json::from_str(&row.get::<_, String>(2)?)? })
        })
    }
}
