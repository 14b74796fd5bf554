//! The context buffer, and the one envelope that is on its way out of it.

use serde::{Deserialize, Serialize};

use super::{Result, Tables};
use crate::matrix::envelope::{self, MAX_LENGTH, MAX_RECORDS};
use crate::matrix::record::{Buffered, Record};
use crate::matrix::rules::LoopGuard;
use crate::support::{Millis, fits_within, now};

const LOOP_GUARD: &str = "loop_guard";
const IN_FLIGHT: &str = "in_flight";
pub(super) const SET_ASIDE: &str = "set_aside";
const MAX_SET_ASIDE: i64 = 1000;

/// An envelope that DSH may have been given. It covers the buffer up to and including `through`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InFlight {
    pub id: String,
    pub session_id: String,
    pub text: String,
    pub through: i64,
    /// The last trigger's event, and its thread.
    pub event_id: String,
    pub thread: Option<String>,
}

impl Tables<'_> {
    /// Appends records, each with whether it is a trigger. Context that could never fit an envelope is evicted.
    pub fn append(self, records: &[(Record, bool)]) -> Result<()> {
        // What was there before has been trimmed already.
        let mut follows_trigger = true;
        for (record, trigger) in records {
            if *trigger && !follows_trigger {
                self.evict_context()?;
            }
            follows_trigger = *trigger;
            self.run(
                "INSERT OR IGNORE INTO buffer (event_id, is_trigger, length, record) VALUES (?, ?, ?, ?)",
                (&record.event_id, trigger, envelope::length(record), serde_json::to_string(record)?),
            )?;
        }
        if records.last().is_some_and(|(_, trigger)| !trigger) { self.evict_context() } else { Ok(()) }
    }

    /// Trims the context after the last trigger to one envelope. The newest record stays, to carry the count.
    fn evict_context(self) -> Result<()> {
        let trigger = self.number("SELECT max(position) FROM buffer WHERE is_trigger", [])?;
        let after = trigger.max(self.in_flight()?.map_or(0, |flight| flight.through));
        let tail = self.rows(
            "SELECT position, length, omitted FROM buffer WHERE position > ? ORDER BY position DESC",
            [after],
            |row| Ok((row.get::<_, i64>(0)?, row.get::<_, usize>(1)?, row.get::<_, i64>(2)?)),
        )?;
        let mut fits = fits_within(MAX_LENGTH);
        let kept = tail.iter().take_while(|(_, length, _)| fits(*length)).count().max(1);
        if kept < tail.len() {
            let oldest_kept = tail[kept - 1].0;
            let omitted: i64 = tail[kept..].iter().map(|(_, _, omitted)| omitted + 1).sum();
            self.run("DELETE FROM buffer WHERE position > ? AND position < ?", [after, oldest_kept])?;
            self.run("UPDATE buffer SET omitted = omitted + ? WHERE position = ?", [omitted, oldest_kept])?;
        }
        Ok(())
    }

    /// Removes a message and the quotes of it. Gives the ID of the envelope in flight, if that may hold either.
    pub fn redact(self, event_id: &str) -> Result<Option<String>> {
        let first =
            |sql| self.rows(sql, [event_id], |row| Ok(row.get::<_, i64>(0)?)).map(|rows| rows.into_iter().min());
        let own = first("DELETE FROM buffer WHERE event_id = ? RETURNING position")?;
        let quoting = first(
            "UPDATE buffer SET record = json_remove(record, '$.quote') WHERE record ->> '$.quote.event_id' = ? RETURNING position",
        )?;
        let covers = |flight: &InFlight| own.into_iter().chain(quoting).any(|position| position <= flight.through);
        Ok(self.in_flight()?.filter(covers).map(|flight| flight.id))
    }

    /// Turns the triggers from before `time` into context.
    pub fn demote_before(self, time: Millis) -> Result<()> {
        self.run("UPDATE buffer SET is_trigger = 0 WHERE is_trigger AND record ->> '$.time' < ?", [time]).map(drop)
    }

    /// How many triggers have not entered the conversation.
    pub fn waiting(self) -> Result<usize> {
        Ok(self.number("SELECT count(*) FROM buffer WHERE is_trigger", [])? as usize)
    }

    pub fn loop_guard(self) -> Result<LoopGuard> {
        Ok(self.get(LOOP_GUARD)?.unwrap_or_default())
    }

    pub fn set_loop_guard(self, guard: LoopGuard) -> Result<()> {
        self.set(LOOP_GUARD, &guard)
    }

    /// Builds the next envelope and stores it as in flight; `None` if no trigger waits.
    pub fn dispatch(self, id: &str, session_id: &str) -> Result<Option<InFlight>> {
        let oldest = "SELECT position, is_trigger, record FROM buffer WHERE is_trigger ORDER BY position LIMIT ?";
        let triggers = envelope::next_triggers(self.buffered(oldest, [MAX_RECORDS])?);
        let Some(last) = triggers.last() else { return Ok(None) };
        let all = "SELECT sum(omitted + (NOT is_trigger)) FROM buffer WHERE position <= ?";
        let all = self.number(all, [last.position])?;
        let newest = "SELECT position, is_trigger, record FROM buffer
                      WHERE NOT is_trigger AND position < ? ORDER BY position DESC LIMIT ?";
        let mut context = if all > 0 { self.buffered(newest, (last.position, MAX_RECORDS))? } else { Vec::new() };
        context.reverse();
        let flight = InFlight {
            id: id.to_owned(),
            session_id: session_id.to_owned(),
            text: envelope::compose(&triggers, &context, all as usize - context.len()),
            through: last.position,
            event_id: last.record.event_id.clone(),
            thread: last.record.thread.clone(),
        };
        self.set(IN_FLIGHT, &flight)?;
        Ok(Some(flight))
    }

    fn buffered(self, sql: &str, parameters: impl rusqlite::Params) -> Result<Vec<Buffered>> {
        self.rows(sql, parameters, |row| {
            let record = serde_json::from_str(&row.get::<_, String>(2)?)?;
            Ok(Buffered { position: row.get(0)?, trigger: row.get(1)?, record })
        })
    }

    pub fn in_flight(self) -> Result<Option<InFlight>> {
        self.get(IN_FLIGHT)
    }

    /// The envelope is done with, and so is all that it covers.
    pub fn settle(self, flight: &InFlight) -> Result<()> {
        self.run("DELETE FROM buffer WHERE position <= ?", [flight.through])?;
        self.release()
    }

    /// The envelope never entered. Its records wait for the next one.
    pub fn release(self) -> Result<()> {
        self.unset(IN_FLIGHT)
    }

    pub fn set_aside(self, reason: &str, text: &str) -> Result<()> {
        self.run("INSERT INTO set_aside (time, reason, text) VALUES (?, ?, ?)", (now(), reason, text))?;
        self.run("DELETE FROM set_aside WHERE position <= (SELECT max(position) FROM set_aside) - ?", [MAX_SET_ASIDE])?;
        self.tally(SET_ASIDE, 1)
    }

    /// Empties the buffer, whose messages an answer in the new room must not disclose. Triggers are kept aside.
    pub fn abandon_buffer(self) -> Result<()> {
        while let Some(flight) = self.dispatch("", "")? {
            self.set_aside("the account or the room changed", &flight.text)?;
            self.settle(&flight)?;
        }
        self.run("DELETE FROM buffer", []).map(drop)
    }
}
