//! A setting that lists Matrix users.

use super::address;
use crate::config::{ConfigError, Fields, Warning, WarningKind, probably};
use crate::text;

/// User IDs, and `*:server` for everyone on a server.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Users(Vec<String>);

impl Users {
    pub fn parse(fields: Fields<'_>, key: &str) -> Result<Self, ConfigError> {
        let read = |typed: &str| match address::user_id(typed) {
            Some(id) => Ok(id),
            None => probably(
                key,
                "must list full user IDs, like @name:example.org or *:example.org",
                address::likely_user_id(typed),
            ),
        };
        fields
            .list(key)?
            .into_iter()
            .flat_map(str::split_whitespace)
            .flat_map(entries)
            .map(read)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The entries that are unlikely to match anyone. They stay as typed, since a lookalike ID is another account.
    pub fn doubts(&self, key: &str) -> Vec<Warning> {
        let doubt = |id: &String| Warning {
            value: Some(text::line(id, 200)),
            suggestion: address::likely_user_id(id),
            ..Warning::new(key, WarningKind::DoubtfulId)
        };
        self.0.iter().filter(|id| !address::is_usual_user_id(id)).map(doubt).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> &[String] {
        &self.0
    }

    /// As a person writes them.
    pub fn typed(&self) -> Vec<&str> {
        self.0.iter().map(|id| id.strip_prefix('@').filter(|rest| rest.starts_with("*:")).unwrap_or(id)).collect()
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

/// The IDs in one word of a list. An old ID may have a comma before its colon, so only one after that ends it.
fn entries(word: &str) -> impl Iterator<Item = &str> {
    const SEPARATORS: [char; 5] = [',', ';', '，', '；', '、'];
    let mut has_server = false;
    let ends = move |c: char| {
        has_server |= c == ':';
        SEPARATORS.contains(&c) && std::mem::take(&mut has_server)
    };
    let is_wrapping = |c: char| SEPARATORS.contains(&c) || matches!(c, '"' | '\'' | '“' | '”' | '[');
    let trimmed = word.split(ends).map(move |entry| entry.trim_start_matches(is_wrapping));
    // An IPv6 address ends in a bracket of its own.
    trimmed
        .map(move |entry| entry.trim_end_matches(|c| is_wrapping(c) || (c == ']' && !entry.contains('['))))
        .filter(|entry| !entry.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_is_the_same_however_it_was_typed() {
        for typed in [
            json!(["@ida:hs.test, @bo:hs.test"]),
            json!(["@ida:hs.test,@bo:hs.test,"]),
            json!("@ida:hs.test; @bo:hs.test"),
            json!(["@ida:hs.test ; bo:hs.test"]),
            json!([r#"["@ida:hs.test", "@bo:hs.test"]"#]),
            json!("@ida:hs.test，@bo:hs.test"),
        ] {
            assert_eq!(
                Users::parse(Fields(&json!({"k": typed})), "k").unwrap().ids(),
                ["@ida:hs.test", "@bo:hs.test"],
                "{typed}"
            );
        }
    }

    #[test]
    fn a_lookalike_is_doubted_and_never_matches() {
        let users = Users::parse(
            Fields(&json!({"k": ["@Ida:hs.test", "@bo:hs.test.", "@іda:hs.test", "*:HS.test2", "@cy:[::1]"]})),
            "k",
        )
        .unwrap();
        let meant: Vec<_> = users.doubts("k").into_iter().map(|doubt| doubt.suggestion).collect();
        assert_eq!(meant, [Some("@ida:hs.test".into()), Some("@bo:hs.test".into()), None]);
        assert!(!users.contains("@ida:hs.test") && !users.contains("@bo:hs.test"));
    }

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
