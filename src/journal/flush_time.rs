//! Whether the disk has been slow lately.

use std::time::Duration;

/// The longest flush that the row's other tasks can wait for unnoticed.
const QUICK: Duration = Duration::from_millis(5);

/// The slowest of the recent flushes. Each new one takes a quarter off it.
pub struct FlushTime(Duration);

impl FlushTime {
    /// The disk counts as slow until it has been tried.
    pub fn unknown() -> Self {
        Self(QUICK * 2)
    }

    pub fn note(&mut self, taken: Duration) {
        self.0 = taken.max(self.0 * 3 / 4);
    }

    pub fn is_slow(&self) -> bool {
        self.0 > QUICK
    }
}

#[cfg(test)]
#[test]
fn the_longer_a_stall_was_the_more_quick_flushes_it_takes_to_forget_it() {
    let mut time = FlushTime::unknown();
    let until_quick = |time: &mut FlushTime| {
        std::iter::from_fn(|| time.is_slow().then(|| time.note(Duration::from_millis(1)))).count()
    };
    assert_eq!(until_quick(&mut time), 3);
    for (stall, flushes) in [(5, 0), (6, 1), (1000, 19)] {
        time.note(Duration::from_millis(stall));
        assert_eq!(until_quick(&mut time), flushes);
    }
}
