//! Whom a conversation's words may reach: nobody who could not have read what it was told, unless an owner decides so.
//! The JSON of [`Audience`] is a stored format.

use ruma::OwnedEventId;
use serde::{Deserialize, Serialize};

use crate::support::Millis;

/// It narrows with each place that the conversation serves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Audience {
    /// It has served a private room.
    pub private: bool,
    /// It has served an encrypted room.
    pub encrypted: bool,
    /// It was begun in DSH, and the main room has taken it.
    pub lent: bool,
    /// A guest must be able to read the room from here on.
    pub oldest: Option<Oldest>,
}

/// The oldest of its room's events that a conversation holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Oldest {
    /// Journal version 2 knew only the time.
    pub event_id: Option<OwnedEventId>,
    pub time: Millis,
}

/// Where words would be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// Its conversation is one that a person has chosen for it, whoever is there.
    pub takes_conversation: bool,
    pub private: bool,
    pub encrypted: bool,
}

/// Why a conversation must not be heard in a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bar {
    Lent,
    Private,
    Encrypted,
}

impl Audience {
    pub fn bar(&self, place: Place) -> Option<Bar> {
        match place {
            Place { encrypted: false, .. } if self.encrypted => Some(Bar::Encrypted),
            Place { takes_conversation: false, .. } if self.lent => Some(Bar::Lent),
            Place { takes_conversation: false, private: false, .. } if self.private => Some(Bar::Private),
            _ => None,
        }
    }

    /// Whether serving this place would change nothing.
    pub fn has_served(&self, place: Place) -> bool {
        self.private >= place.private && self.encrypted >= place.encrypted
    }

    pub fn serve(&mut self, place: Place) {
        self.private |= place.private;
        self.encrypted |= place.encrypted;
    }

    /// Whether it is known to hold an event that is no newer than `time`.
    pub fn reaches_back_to(&self, time: Millis) -> bool {
        self.oldest.as_ref().is_some_and(|oldest| oldest.time <= time)
    }
}

#[cfg(test)]
#[test]
fn a_conversation_is_heard_only_where_all_could_have_read_it() {
    let place = |takes_conversation, private, encrypted| Place { takes_conversation, private, encrypted };
    let lent = Audience { lent: true, ..Audience::default() };
    for (served, asked, expected) in [
        (place(false, false, false), place(false, true, true), None),
        (place(false, true, false), place(false, false, false), Some(Bar::Private)),
        (place(false, true, false), place(true, false, false), None),
        (place(false, true, true), place(false, true, false), Some(Bar::Encrypted)),
        (place(false, false, true), place(true, true, false), Some(Bar::Encrypted)),
    ] {
        let mut audience = Audience::default();
        audience.serve(served);
        assert_eq!((audience.bar(asked), audience.bar(served)), (expected, None), "{served:?} to {asked:?}");
    }
    assert_eq!([lent.bar(place(true, false, false)), lent.bar(place(false, true, false))], [None, Some(Bar::Lent)]);
}
