//! The device of each account that has signed in by password.

use ruma::UserId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::tables::Tables;

impl Tables<'_> {
    pub fn login<T: DeserializeOwned>(self, user_id: &UserId) -> Result<Option<T>> {
        Ok(self.values("SELECT login FROM account WHERE user_id = lower(?)", [user_id.as_str()])?.pop())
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
