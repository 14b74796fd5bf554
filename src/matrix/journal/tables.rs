//! The journal's tables, inside a transaction or out. Each sibling module adds the queries of its own table.

use rusqlite::{Connection, OptionalExtension, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, buffer, sends, undecrypted};
use crate::matrix::status::Counters;

#[derive(Clone, Copy)]
pub struct Tables<'a>(pub(super) &'a Connection);

impl Tables<'_> {
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.values("SELECT value FROM meta WHERE key = ?", [key])?.pop())
    }

    pub fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, serde_json::to_string(value)?)).map(drop)
    }

    pub fn unset(self, key: &str) -> Result<()> {
        self.run("DELETE FROM meta WHERE key = ?", [key]).map(drop)
    }

    /// Adds to a counter that outlives the rows it counts.
    pub(super) fn tally(self, key: &str, more: usize) -> Result<()> {
        if more == 0 { Ok(()) } else { self.set(key, &(self.get::<usize>(key)?.unwrap_or(0) + more)) }
    }

    pub fn counters(self) -> Result<Counters> {
        let count = |sql| self.number(sql, []).map(|count| count as u32);
        Ok(Counters {
            waiting: self.waiting()? as u32,
            set_aside: self.get(buffer::SET_ASIDE)?.unwrap_or(0),
            undecrypted: count("SELECT count(*) FROM undecrypted")?,
            undecryptable: self.get(undecrypted::GIVEN_UP)?.unwrap_or(0),
            sends_pending: count("SELECT count(*) FROM outbox")?,
            sends_unknown: self.get(sends::UNKNOWN)?.unwrap_or(0),
        })
    }

    pub(super) fn run(self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(parameters)?)
    }

    /// The first column of the first row, or 0.
    pub(super) fn number(self, sql: &str, parameters: impl Params) -> Result<i64> {
        let number = self.0.prepare_cached(sql)?.query_row(parameters, |row| row.get::<_, Option<i64>>(0));
        Ok(number.optional()?.flatten().unwrap_or(0))
    }

    /// The first column of each row, read as JSON.
    pub(super) fn values<T: DeserializeOwned>(self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))
    }

    pub(super) fn rows<T>(
        self,
        sql: &str,
        parameters: impl Params,
        read: impl Fn(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_and_then(parameters, read)?.collect()
    }
}
