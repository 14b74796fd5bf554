use rusqlite::Connection;

use super::*;
use crate::matrix::record::Record;
use crate::support::HOUR;

fn said(number: usize, trigger: bool, text: &str) -> (Record, bool) {
    (Record { event_id: format!("${number}"), text: text.into(), ..Record::default() }, trigger)
}

fn refusal(directory: &Path) -> Option<Detail> {
    Journal::open(directory).err().map(|error| error.0)
}

#[test]
fn a_trigger_drains_what_came_before_it_and_nothing_after() {
    let home = tempfile::tempdir().unwrap();
    let journal = Journal::open(home.path()).unwrap();
    journal
        .write(|tables| tables.append(&[said(1, false, "before"), said(2, true, "ask"), said(3, false, "after")]))
        .unwrap();
    let first = journal.write(|tables| tables.dispatch("p1", "s")).unwrap().unwrap();
    assert!(first.text.contains("before") && first.text.contains("ask") && !first.text.contains("after"));

    drop(journal);
    let journal = Journal::open(home.path()).unwrap();
    assert_eq!(journal.read(|tables| tables.in_flight()).unwrap().as_ref(), Some(&first));
    journal.write(|tables| tables.settle(&first)).unwrap();
    assert_eq!(journal.write(|tables| tables.dispatch("p2", "s")).unwrap(), None);
    journal.write(|tables| tables.append(&[said(4, true, "again")])).unwrap();
    let second = journal.write(|tables| tables.dispatch("p2", "s")).unwrap().unwrap();
    assert!(second.text.contains("after") && !second.text.contains("before"));
}

#[test]
fn chatter_levels_off_and_every_evicted_message_is_counted() {
    let home = tempfile::tempdir().unwrap();
    let journal = Journal::open(home.path()).unwrap();
    for page in 0..20 {
        let records: Vec<_> = (0..100).map(|n| said(page * 100 + n, false, &"x".repeat(200))).collect();
        journal.write(|tables| tables.append(&records)).unwrap();
    }
    assert!(journal.read(|tables| tables.number("SELECT count(*) FROM buffer", [])).unwrap() < 60);
    journal.write(|tables| tables.append(&[said(2000, true, "ask")])).unwrap();
    let text = journal.write(|tables| tables.dispatch("p", "s")).unwrap().unwrap().text;
    let shown = text.matches("</record>").count() - 1;
    assert!(text.contains(&format!("Omitted: {} older", 2000 - shown)) && text.contains("\"$1999\""));
}

#[test]
fn a_failed_change_leaves_neither_events_nor_cursor() {
    let home = tempfile::tempdir().unwrap();
    let journal = Journal::open(home.path()).unwrap();
    let failed = journal.write(|tables| {
        tables.append(&[said(1, true, "ask")])?;
        tables.move_cursor("bridge", "@a:b", "!r", Some("s1"))?;
        Err::<(), _>(JournalError(Detail::DiskFull))
    });
    assert!(failed.is_err());
    assert_eq!(journal.read(|tables| Ok((tables.waiting()?, tables.cursor("bridge")?))).unwrap(), (0, None));
}

#[test]
fn a_journal_that_is_held_newer_or_damaged_is_refused_and_left_as_it_is() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join(FILE);
    let journal = Journal::open(home.path()).unwrap();
    assert_eq!(refusal(home.path()), Some(Detail::JournalLocked));
    drop(journal);

    Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    let newer = std::fs::read(&path).unwrap();
    assert_eq!(refusal(home.path()), Some(Detail::JournalTooNew));
    assert_eq!(std::fs::read(&path).unwrap(), newer);

    std::fs::write(&path, "not a database".repeat(100)).unwrap();
    assert_eq!(refusal(home.path()), Some(Detail::JournalDamaged));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "not a database".repeat(100));
}

#[test]
fn a_change_that_panics_is_rolled_back_and_the_next_one_commits() {
    let home = tempfile::tempdir().unwrap();
    let journal = Journal::open(home.path()).unwrap();
    let panics = || journal.write(|tables| tables.append(&[said(1, true, "half")]).map(|()| panic!("in a change")));
    assert!(std::panic::catch_unwind(panics).is_err());
    journal.write(|tables| tables.append(&[said(2, true, "whole")])).unwrap();
    assert_eq!(inspect(home.path()).unwrap().unwrap().waiting, 1);
}

#[test]
fn each_commit_is_flushed_as_it_asks_whatever_came_before() {
    const FULL: i64 = 2;
    let home = tempfile::tempdir().unwrap();
    let journal = Journal::open(home.path()).unwrap();
    for flush in [Flush::Now, Flush::Later, Flush::Later, Flush::Now, Flush::Now, Flush::Later] {
        let level = journal.commit(flush, |tables| tables.number("SELECT * FROM pragma_synchronous", [])).unwrap();
        assert_eq!(level == FULL, flush == Flush::Now);
    }
}

#[test]
fn events_wait_for_their_keys_up_to_a_count_and_an_age_and_are_then_counted() {
    let home = tempfile::tempdir().unwrap();
    let event = serde_json::value::to_raw_value("sealed").unwrap();
    let counted = |tables: Tables<'_>| tables.counters().map(|counters| (counters.undecrypted, counters.undecryptable));
    let bounds = |tables: Tables<'_>| {
        (0..1003).try_for_each(|number| tables.await_key("!room", &format!("${number}"), &event))?;
        assert_eq!((counted(tables)?, tables.awaiting_keys("!room", 0)?[0].0), ((1000, 3), 4));
        for (id, hours) in [("$500", 7 * 24 + 1), ("$501", 7 * 24 - 1)] {
            tables.run("UPDATE undecrypted SET time = time - ? WHERE event_id = ?", (hours * HOUR, id))?;
        }
        tables.give_up_on_keys()?;
        counted(tables)
    };
    assert_eq!(Journal::open(home.path()).unwrap().write(bounds), Ok((999, 4)));
}
