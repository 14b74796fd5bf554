//! When a machine announces its conversations. Every event carries the list, so this is only about events that would
//! carry nothing else. `docs/reliability.md` works out what these numbers cost a homeserver.

use crate::crosstalk::peers::registry::{MAX_TITLE, Peer};
use crate::support::{HOUR, Millis};
use crate::text;

/// One announcement is allowed in each such period, and a burst of a few after a quiet time.
const PACE: Millis = HOUR / 12;
const BURST: Millis = 5;
pub const KEEPALIVE: Millis = 6 * HOUR;

/// A peer as it travels between machines.
pub fn abridged(peer: Peer) -> Peer {
    let [title, room] = [&peer.title, &peer.room].map(|text| Some(text::line(text.as_ref()?, MAX_TITLE)));
    Peer { cwd: text::line(&peer.cwd, 200), title, room, ..peer }
}

pub struct Announcer {
    told: Option<Vec<Peer>>,
    told_at: Millis,
    /// When a full burst is allowed again.
    refilled_at: Millis,
}

impl Announcer {
    pub fn new(now: Millis) -> Self {
        Self { told: None, told_at: now, refilled_at: now }
    }

    /// Another machine does not know us yet.
    pub fn owe(&mut self) {
        self.told = None;
    }

    /// A change in who is here, or who waits for a person, may use the burst. Running or idle is sent only while all of
    /// the burst is left.
    pub fn is_due(&self, peers: &[Peer], now: Millis) -> bool {
        let differs = |key: fn(&Peer) -> String| {
            self.told.as_ref().is_none_or(|told| told.iter().map(key).ne(peers.iter().map(key)))
        };
        let until_refilled = self.refilled_at - now;
        (until_refilled <= (BURST - 1) * PACE && differs(|peer| format!("{} {:?}", peer.name, peer.awaiting_approval)))
            || (until_refilled <= 0 && differs(|peer| format!("{:?}", peer.status)))
            || now - self.told_at >= KEEPALIVE
    }

    /// `alone` is for an event that was sent for the list's sake.
    pub fn tell(&mut self, peers: &[Peer], alone: bool, now: Millis) {
        (self.told, self.told_at) = (Some(peers.to_vec()), now);
        if alone {
            self.refilled_at = self.refilled_at.max(now) + PACE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn announcements_in(hours: Millis, peer_at: fn(Millis) -> (Millis, &'static str)) -> usize {
        let mut announcer = Announcer::new(0);
        let announces = |second: &Millis| {
            let (name, status) = peer_at(*second);
            let peer = serde_json::json!({"name": name.to_string(), "ref": "", "status": status, "cwd": "", "lastActivity": second});
            let peers = [serde_json::from_value(peer).unwrap()];
            announcer.is_due(&peers, second * 1000).then(|| announcer.tell(&peers, true, second * 1000)).is_some()
        };
        (0..hours * 3600).step_by(5).filter(announces).count()
    }

    #[test]
    fn no_rate_of_change_passes_the_pace() {
        assert_eq!(announcements_in(1, |second| (second, "idle")), 12 + 4);
        assert_eq!(announcements_in(1, |second| (0, if second % 15 == 0 { "idle" } else { "running" })), 12);
        assert_eq!(announcements_in(24, |_| (0, "idle")), 4);
    }
}
