//! Names and refs. Only a checked [`Ref`] or [`MessageId`] ever becomes part of a path.

use std::fmt;
use std::sync::atomic::{AtomicI64, Ordering};

use serde::{Deserialize, Serialize};

use crate::support::{digest, now, random_hex};

const MAX_NAME: usize = 48;
const MAX_SLUG: usize = 32;

const ADJECTIVES: [&str; 48] = [
    "amber", "aqua", "ashen", "azure", "beige", "black", "blue", "brass", "bronze", "brown", "cedar", "cherry",
    "cobalt", "copper", "coral", "cream", "cyan", "ebony", "fawn", "golden", "green", "grey", "hazel", "indigo",
    "ivory", "jade", "khaki", "lemon", "lilac", "lime", "maroon", "mauve", "mint", "navy", "ochre", "olive", "peach",
    "pearl", "plum", "rose", "ruby", "sage", "sandy", "silver", "slate", "teal", "umber", "violet",
];

macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $check:path) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn parse(text: &str) -> Option<Self> {
                $check(text).then(|| Self(text.to_owned()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                Self::parse(&text).ok_or(concat!("not a valid ", stringify!($name)))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

checked_text!(
    /// A conversation's durable address: `ct-` and hex digits.
    Ref,
    is_ref
);
checked_text!(
    /// A message's ID, which is also its file's name.
    MessageId,
    is_message_id
);

impl Ref {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The refs that have a subdirectory of `directory`.
    pub fn all_in(directory: &std::path::Path) -> impl Iterator<Item = Self> + use<> {
        crate::files::names(directory).filter_map(|name| Self::parse(&name))
    }

    /// Derived, so that it survives even the loss of the crosstalk directory.
    pub fn of(session_id: &str) -> Self {
        Self(format!("ct-{}", digest(session_id, 13)))
    }
}

/// Gives IDs that sort in the order in which they were given.
#[derive(Default)]
pub struct MessageIds(AtomicI64);

impl MessageIds {
    pub fn next(&self) -> MessageId {
        let time = now().max(self.0.load(Ordering::Relaxed) + 1);
        self.0.store(time, Ordering::Relaxed);
        MessageId(format!("msg-{time}-{}", random_hex(8)))
    }
}

pub fn is_ref(text: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix("ct-").is_some_and(|digits| (6..=64).contains(&digits.len()) && is_hex(digits))
}

fn is_message_id(text: &str) -> bool {
    (1..=80).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

pub fn is_name(text: &str) -> bool {
    (1..=MAX_NAME).contains(&text.len())
        && !text.starts_with('-')
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// A name from any words, in any script. `None` if they have no letter or digit.
pub fn name_from(words: &str) -> Option<String> {
    ascii_words(&deunicode::deunicode_with_tofu(words, " "), MAX_NAME)
}

/// What a conversation in this folder is named after.
pub fn slug(cwd: &str) -> String {
    ascii_slug(&deunicode::deunicode_with_tofu(folder(cwd), " ").replace(['/', '\\'], " "))
}

fn folder(cwd: &str) -> &str {
    cwd.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default()
}

/// Drops every letter that is not ASCII. Stored names may have been made so, and they stay valid.
pub fn ascii_slug(cwd: &str) -> String {
    ascii_words(folder(cwd), MAX_SLUG).unwrap_or_else(|| "root".into())
}

fn ascii_words(text: &str, limit: usize) -> Option<String> {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("-").to_ascii_lowercase();
    (!name.is_empty()).then(|| name[..name.len().min(limit)].trim_end_matches('-').to_owned())
}

fn shorten(name: &str) -> &str {
    name[..name.len().min(MAX_SLUG)].trim_end_matches('-')
}

/// The names that a conversation tries, in order. `bare` offers `base` itself first.
pub fn candidates(base: &str, bare: bool, reference: &Ref) -> impl Iterator<Item = String> {
    let first = reference.0.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 1_000_003);
    let coloured = move |step: usize| format!("{}-{}", shorten(base), ADJECTIVES[(first + step) % ADJECTIVES.len()]);
    let numbered = (0..100).map(move |step| format!("{}-{}", coloured(step), random_hex(4)));
    bare.then(|| base.to_owned()).into_iter().chain((0..ADJECTIVES.len()).map(coloured)).chain(numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs() {
        for (cwd, expected) in [
            ("/a/My Repo (2)/", "my-repo-2"),
            ("C:\\work\\Api", "api"),
            ("/", "root"),
            ("/后端", "hou-duan"),
            ("/Café", "cafe"),
        ] {
            assert_eq!(slug(cwd), expected);
        }
    }

    #[test]
    fn every_candidate_is_a_valid_name() {
        let base = "x".repeat(MAX_NAME);
        assert!(candidates(&base, true, &Ref::of("s")).all(|name| is_name(&name)));
    }

    #[test]
    fn nothing_that_could_leave_a_directory_is_a_ref_an_id_or_a_name() {
        for text in ["", "..", "../ct-abcdef", "ct-abcdef/..", "ct-abcdef\0", "a\\b", ".hidden", "ct-abcdef\n"] {
            assert!(!is_ref(text) && !is_message_id(text) && !is_name(text), "{text:?}");
        }
    }

    #[test]
    fn ids_sort_in_the_order_given() {
        let ids = MessageIds::default();
        assert!((0..1000).map(|_| ids.next()).collect::<Vec<_>>().is_sorted());
    }
}
