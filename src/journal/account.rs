//! The device of each account that has signed in.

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
}
