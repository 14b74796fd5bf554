//! The journal's tables, inside a transaction or out. Each sibling module adds the queries of its own table.

use rusqlite::types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, ToSql};
use serde::de::DeserializeOwned;

use super::error::Result;
use crate::ids::{ChatId, RoomKey, SessionId};

#[derive(Clone, Copy)]
pub struct Tables<'a>(pub(super) &'a Connection);

impl Tables<'_> {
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

macro_rules! stored_as {
    ($id:ty, $inner:ty) => {
        impl ToSql for $id {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                <$inner>::column_result(value).map(Self)
            }
        }
    };
}

stored_as!(RoomKey, i64);
stored_as!(ChatId, i64);
stored_as!(SessionId, String);
