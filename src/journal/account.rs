//! The device of each account that has signed in, and what goes when it signs out.

use ruma::UserId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::tables::Tables;

impl Tables<'_> {
    pub fn login<T: DeserializeOwned>(self, user_id: &UserId) -> Result<Option<T>> {
        Ok(self.values("SELECT login FROM account WHERE user_id = lower(?)", [user_id.as_str()])?.pop())
    }

    /// Each with its user ID, in lower case.
    pub fn logins<T: DeserializeOwned>(self) -> Result<Vec<(String, T)>> {
        self.rows("SELECT user_id, login FROM account", [], |row| {
            Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?))
        })
    }

    pub fn set_login(self, user_id: &UserId, login: Option<impl Serialize>) -> Result<()> {
        match login {
            Some(login) => self.run(
                "INSERT OR REPLACE INTO account VALUES (lower(?), ?)",
                (user_id.as_str(), serde_json::to_string(&login)?),
            ),
            None => self.run("DELETE FROM account WHERE user_id = lower(?)", [user_id.as_str()]),
        }
        .map(drop)
    }

    /// Deletes the text of every message, coming or going, and tells how many requests were waiting.
    pub fn forget_messages(self) -> Result<usize> {
        let waiting = self.waiting_by_chat()?.into_values().sum();
        for room in self.rooms()? {
            self.abandon_sends(room.key)?;
            self.abandon_undecrypted(room.key)?;
        }
        for table in ["inbox", "in_flight", "set_aside", "outbox"] {
            self.run(&format!("DELETE FROM {table}"), [])?;
        }
        let tasks = "UPDATE chat SET state = json_set(state, '$.named.task.subject', state ->> '$.named.name',
            '$.named.task.reports', json('[]')) WHERE state -> '$.named.task' IS NOT NULL";
        self.run(tasks, [])?;
        Ok(waiting)
    }
}
