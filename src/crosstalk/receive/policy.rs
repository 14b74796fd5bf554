//! Whose mail a conversation accepts.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::crosstalk::store::message::{MAX_TEXT, Message, Sender};
use crate::crosstalk::store::receipt::{Fate, Receipt};

#[derive(Clone, Debug)]
pub struct Allowlist {
    names: Vec<String>,
    directories: GlobSet,
}

impl Allowlist {
    /// An entry with `*`, `?` or a path separator is a glob for the sender's directory; any other is a name or a ref.
    /// `*@machine` is everyone on that machine.
    pub fn new(entries: impl Iterator<Item = String>) -> Result<Self, globset::Error> {
        let (globs, names): (Vec<_>, _) =
            entries.partition(|entry| entry.contains(['*', '?', '/', '\\']) && !entry.starts_with("*@"));
        let mut directories = GlobSetBuilder::new();
        for glob in globs {
            // Brackets and braces are ordinary characters in a directory's name.
            let literal = |c: char| if "[]{}".contains(c) { format!("[{c}]") } else { c.to_string() };
            let glob: String = normal(&glob).chars().map(literal).collect();
            directories.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
        Ok(Self { names, directories: directories.build()? })
    }

    fn admits(&self, sender: &Sender) -> bool {
        let cwd = normal(&sender.cwd);
        let on_machine =
            sender.remote.as_ref().is_some_and(|route| self.names.contains(&format!("*@{}", route.machine)));
        on_machine
            || self.names.iter().any(|name| *name == sender.name || name == sender.reference.as_str())
            || (cwd.split('/').all(|part| part != "..") && self.directories.is_match(cwd))
    }
}

fn normal(path: &str) -> String {
    let path = path.replace('\\', "/");
    if path.len() > 1 { path.trim_end_matches('/').to_owned() } else { path }
}

/// A peer whose mail would be refused gets no words in by way of a receipt either.
pub fn screen(mut receipt: Receipt, allowlist: Option<&Allowlist>) -> Receipt {
    receipt.ending.take_if(|ending| allowlist.is_some_and(|allowlist| !allowlist.admits(&ending.from)));
    receipt
}

/// Why `message` is refused, if it is. Its file's owner was checked when it was read.
pub fn refusal(message: &Message, allowlist: Option<&Allowlist>, uid: Option<i64>) -> Option<Fate> {
    if message.from.uid.zip(uid).is_some_and(|(theirs, ours)| theirs != ours) {
        Some(Fate::OtherUser)
    } else if message.text.chars().count() > MAX_TEXT {
        Some(Fate::TooLong)
    } else {
        allowlist.is_some_and(|allowlist| !allowlist.admits(&message.from)).then_some(Fate::NotAllowed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crosstalk::tests::message;

    #[test]
    fn the_allowlist() {
        let entries = ["boss", "/work/*", "/deep/**", "/exact/[old]/"];
        let allowlist = Allowlist::new(entries.into_iter().map(String::from)).unwrap();
        for (name, cwd, admitted) in [
            ("boss", "/elsewhere", true),
            ("boss-teal", "/elsewhere", false),
            ("a", "/work/api", true),
            ("a", "/work/api/", true),
            ("a", "/work/api/src", false),
            ("a", "/deep/a/b", true),
            ("a", "/deep/../etc", false),
            ("a", "/exact/[old]", true),
            ("a", "/exact/o", false),
        ] {
            let mut message = message("hi");
            (message.from.name, message.from.cwd) = (name.into(), cwd.into());
            assert_eq!(refusal(&message, Some(&allowlist), None).is_none(), admitted, "{name} {cwd}");
        }
    }

    #[test]
    fn another_user_and_an_overlong_text_are_refused() {
        let mut foreign = message("hi");
        foreign.from.uid = Some(1001);
        assert_eq!(refusal(&foreign, None, Some(1000)), Some(Fate::OtherUser));
        assert_eq!(refusal(&message(&"🪶".repeat(MAX_TEXT)), None, None), None);
        assert_eq!(refusal(&message(&"x".repeat(MAX_TEXT + 1)), None, None), Some(Fate::TooLong));
    }
}
