//! Whose messages have opened no turn lately, and why. It holds no text, and a restart empties it.

use std::sync::Mutex;

use napi_derive::napi;
use ruma::{RoomId, UserId};
use serde::Serialize;

use crate::support::{lock, now};

const MAX_KEPT: usize = 50;

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum IgnoredReason {
    NotAllowed,
    NoGuests,
    ThreadsOff,
    AttachmentsOff,
    TooOld,
    NotAddressed,
    GuestLimit,
    LoopGuard,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ignored {
    pub user_id: String,
    pub room_id: String,
    pub reason: IgnoredReason,
    pub count: u32,
    pub last_at: i64,
}

/// Oldest first.
#[derive(Default)]
pub struct IgnoredLately(Mutex<Vec<Ignored>>);

impl IgnoredLately {
    pub fn note(&self, room_id: &RoomId, user_id: &UserId, reason: IgnoredReason) {
        let mut all = lock(&self.0);
        let known = all
            .iter()
            .rposition(|it| it.reason == reason && it.user_id == user_id.as_str() && it.room_id == room_id.as_str());
        let new =
            || Ignored { user_id: user_id.to_string(), room_id: room_id.to_string(), reason, count: 0, last_at: 0 };
        let before = known.map_or_else(new, |at| all.remove(at));
        all.push(Ignored { count: before.count.saturating_add(1), last_at: now(), ..before });
        if all.len() > MAX_KEPT {
            // A team's ordinary talk must not push out someone who is locked out.
            let least = all.iter().position(|it| it.reason == IgnoredReason::NotAddressed).unwrap_or(0);
            all.remove(least);
        }
    }

    pub fn newest_first(&self) -> Vec<Ignored> {
        lock(&self.0).iter().rev().cloned().collect()
    }
}
