//! A setting that lists Matrix users.

use super::address;
use crate::config::{ConfigError, Fields, invalid};

/// User IDs, and `*:server` for everyone on a server.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Users(Vec<String>);

impl Users {
    pub fn parse(fields: Fields<'_>, key: &str) -> Result<Self, ConfigError> {
        let entries = fields.list(key)?.into_iter().flat_map(str::split_whitespace).map(address::user_id);
        let users = entries.collect::<Option<_>>().map(Self);
        users.map_or_else(|| invalid(key, "must list full user IDs, like @name:example.org or *:example.org"), Ok)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> &[String] {
        &self.0
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.iter().any(|entry| entry.starts_with("@*:"))
    }

    pub fn contains(&self, user_id: impl AsRef<str>) -> bool {
        let user_id = user_id.as_ref();
        self.0.iter().any(|entry| match entry.strip_prefix("@*:") {
            Some(server) => server.eq_ignore_ascii_case(address::server_of(user_id)),
            None => entry == user_id,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_server_wildcard_matches_that_server_alone() {
        let users = Users::parse(Fields(&json!({"k": ["*:hs.test", "@bo:b.test"]})), "k").unwrap();
        for (id, listed) in
            [("@ann:hs.test", true), ("@bo:b.test", true), ("@ann:evil.hs.test", false), ("@a:b:hs.test", false)]
        {
            assert_eq!(users.contains(id), listed, "{id}");
        }
    }
}
