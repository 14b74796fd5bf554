//! Who is in a room, and under which label.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use crate::matrix::address::MAX_ID;
use crate::support::{Millis, fits_within};
use crate::text;

pub const MAX_LISTED: usize = 128;
const MAX_LISTED_LENGTH: usize = 16_000;

#[derive(Default)]
pub struct Roster {
    members: HashMap<String, Member>,
    /// How many members use each name.
    names: HashMap<String, usize>,
}

struct Member {
    name: Option<String>,
    joined: bool,
    /// When its membership event was sent.
    since: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub user_id: String,
    pub display_name: String,
}

impl Roster {
    /// Applies the content of an `m.room.member` event.
    pub fn update(&mut self, user_id: &str, content: &Value, since: Millis) {
        if let Some(name) = self.members.remove(user_id).and_then(|member| member.name)
            && let Some(users) = self.names.remove(&name).filter(|users| *users > 1)
        {
            self.names.insert(name, users - 1);
        }
        let Some(membership @ ("join" | "invite")) = content["membership"].as_str() else { return };
        let name = content["displayname"].as_str().map(|name| text::line(name, MAX_ID / 2).trim().to_owned());
        let name = name.filter(|name| !name.chars().all(text::is_blank));
        if let Some(name) = &name {
            *self.names.entry(name.clone()).or_default() += 1;
        }
        self.members.insert(user_id.to_owned(), Member { name, joined: membership == "join", since });
    }

    pub fn joined_since(&self, user_id: &str) -> Option<Millis> {
        self.members.get(user_id).filter(|member| member.joined).map(|member| member.since)
    }

    pub fn has(&self, user_id: &str) -> bool {
        self.members.contains_key(user_id)
    }

    /// Joined and invited.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn name(&self, user_id: impl AsRef<str>) -> Option<&str> {
        self.members.get(user_id.as_ref())?.name.as_deref()
    }

    /// The name, with the ID beside it if another member has that name too or it imitates an ID.
    pub fn label(&self, user_id: impl AsRef<str>) -> String {
        let user_id = user_id.as_ref();
        match self.name(user_id) {
            Some(name) if name == user_id => user_id.to_owned(),
            Some(name) if self.names.get(name) > Some(&1) || (name.contains('@') && name.contains(':')) => {
                format!("{name} ({user_id})")
            }
            name => name.unwrap_or(user_id).to_owned(),
        }
    }

    /// The only joined member with this label. One that ends in `…` is the start of a label, as an envelope shows it.
    pub fn holder(&self, label: &str) -> Option<&str> {
        let start = label.strip_suffix('…').filter(|start| !start.is_empty());
        let matches = |own: String| own == label || start.is_some_and(|start| own.starts_with(start));
        let mut holders = self
            .members(false)
            .filter(|member| self.name(member).is_some_and(|name| name != *member) && matches(self.label(member)));
        holders.next().filter(|_| holders.next().is_none())
    }

    pub fn members(&self, invited_too: bool) -> impl Iterator<Item = &str> {
        self.members.iter().filter(move |(_, member)| member.joined || invited_too).map(|(user_id, _)| user_id.as_str())
    }

    /// The joined members that the model may see and mention, sorted by ID.
    pub fn listed(&self) -> Vec<Listed> {
        let mut joined: Vec<&str> = self.members(false).collect();
        joined.sort_unstable();
        // The margin is for the sentence and the braces around the list.
        let mut fits = fits_within(MAX_LISTED_LENGTH - 200);
        joined
            .into_iter()
            .take(MAX_LISTED)
            .map(|user_id| Listed { user_id: user_id.to_owned(), display_name: self.label(user_id) })
            .take_while(|member| fits(text::length(&serde_json::json!(member).to_string()) + 1))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn join(roster: &mut Roster, user_id: &str, name: Value) {
        roster.update(user_id, &json!({"membership": "join", "displayname": name}), 0);
    }

    #[test]
    fn a_label_is_disambiguated_only_while_it_must_be() {
        let mut roster = Roster::default();
        for (user_id, name) in
            [("@a:x", json!("Ann")), ("@b:x", json!("Ann")), ("@c:x", json!("@a:x")), ("@d:x", json!(7))]
        {
            join(&mut roster, user_id, name);
        }
        let labels: Vec<_> = roster.listed().into_iter().map(|member| member.display_name).collect();
        assert_eq!(labels, ["Ann (@a:x)", "Ann (@b:x)", "@a:x (@c:x)", "@d:x"]);
        roster.update("@b:x", &json!({"membership": "leave"}), 0);
        assert_eq!(roster.label("@a:x"), "Ann");
    }

    #[test]
    fn the_list_is_bounded_by_count_and_by_length() {
        let mut roster = Roster::default();
        (0..1000).for_each(|n| join(&mut roster, &format!("@u{n}:x"), json!(n.to_string())));
        assert_eq!(roster.listed().len(), MAX_LISTED);
        (0..1000).for_each(|n| join(&mut roster, &format!("@u{n}:x"), json!(format!("{n}{}", "\"".repeat(900)))));
        assert!((15_000..=16_000).contains(&json!(roster.listed()).to_string().len()));
    }
}
