use std::path::Path;

use rusqlite::Connection;

use super::database::Flush;
use super::error::{JournalError, Result};
use super::inbox::Arrival;
use super::record::{Kind, Record};
use super::store::{Journal, inspect};
use super::tables::Tables;
use crate::ids::{ChatId, RoomKey};
use crate::support::HOUR;

const ROOM: RoomKey = RoomKey(1);
const CHAT: ChatId = ChatId(1);

fn said(number: usize, kind: Kind) -> Arrival {
    Arrival { chat: CHAT, kind, length: 300, record: Record::new(format!("${number}").try_into().unwrap()) }
}

fn append(tables: Tables<'_>, arrivals: &[Arrival]) -> Result<()> {
    tables.append(ROOM, arrivals, 16_000)
}

fn opened() -> (Journal, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    (Journal::open(home.path()).unwrap(), home)
}

#[tokio::test]
async fn settling_takes_what_came_before_in_that_chat_and_nothing_else() {
    let (journal, _home) = opened();
    let left = journal.write(|tables| {
        let other = Arrival { chat: ChatId(2), ..said(0, Kind::Trigger) };
        append(
            tables,
            &[other, said(1, Kind::Context), said(2, Kind::Trigger), said(3, Kind::Context), said(4, Kind::Trigger)],
        )?;
        tables.remove_through(CHAT, tables.next_waiting(ROOM, CHAT, 1)?[0].position)?;
        tables.values::<String>("SELECT json_quote(event_id) FROM inbox ORDER BY position", [])
    });
    assert_eq!(left.await.unwrap(), ["$0", "$3", "$4"]);
}

#[tokio::test]
async fn chatter_levels_off_and_every_evicted_message_is_counted() {
    let (journal, _home) = opened();
    for page in 0..20 {
        let arrivals: Vec<_> = (0..100).map(|n| said(page * 100 + n, Kind::Context)).collect();
        journal.write(move |tables| append(tables, &arrivals)).await.unwrap();
    }
    let (context, older) = journal.read(|tables| tables.context_before(CHAT, i64::MAX, 1000)).await.unwrap();
    assert!(context.len() < 60 && context.last().unwrap().record.event_id == "$1999");
    assert_eq!(older + context.len(), 2000);
}

#[tokio::test]
async fn a_change_that_fails_or_panics_leaves_nothing_and_the_next_one_commits() {
    let (journal, home) = opened();
    let failed =
        journal.write(|tables| append(tables, &[said(1, Kind::Trigger)]).and(Err::<(), _>(JournalError::DiskFull)));
    assert!(matches!(failed.await, Err(JournalError::DiskFull)));
    let panicked = journal.write(|tables| append(tables, &[said(2, Kind::Trigger)]).map(|()| panic!("in a change")));
    assert!(matches!(panicked.await, Err::<(), _>(JournalError::Panicked)));
    journal.write(|tables| append(tables, &[said(3, Kind::Trigger)])).await.unwrap();
    assert_eq!(inspect(home.path()).unwrap().unwrap().1.waiting, 1);
}

#[tokio::test]
async fn a_mistake_in_our_sql_is_not_called_damage() {
    let (journal, _home) = opened();
    for sql in ["SELECT * FROM nowhere", "SELEKT", "SELECT 'text'"] {
        assert!(
            matches!(journal.read(move |tables| tables.number(sql, [])).await, Err(JournalError::Sqlite(_))),
            "{sql}"
        );
    }
}

#[test]
fn a_journal_that_is_held_newer_or_damaged_is_refused_and_left_as_it_is() {
    let refusal = |directory: &Path| Journal::open(directory).err().unwrap();
    let (journal, home) = opened();
    let path = home.path().join("journal.sqlite");
    assert!(matches!(refusal(home.path()), JournalError::Locked));
    drop(journal);

    Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    let newer = std::fs::read(&path).unwrap();
    assert!(matches!(refusal(home.path()), JournalError::TooNew));
    assert_eq!(std::fs::read(&path).unwrap(), newer);

    std::fs::write(&path, "not a database".repeat(100)).unwrap();
    assert!(matches!(refusal(home.path()), JournalError::Damaged));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "not a database".repeat(100));
}

#[tokio::test]
async fn each_commit_is_flushed_as_it_asks_whatever_came_before() {
    const FULL: i64 = 2;
    let (journal, _home) = opened();
    for flush in [Flush::Now, Flush::Later, Flush::Later, Flush::Now, Flush::Now, Flush::Later] {
        let level =
            journal.commit(flush, |tables| tables.number("SELECT * FROM pragma_synchronous", [])).await.unwrap();
        assert_eq!(level == FULL, flush == Flush::Now);
    }
}

#[tokio::test]
async fn events_wait_for_their_keys_up_to_a_count_and_an_age_in_each_room_and_are_then_counted() {
    let (journal, _home) = opened();
    let bounds = journal.write(|tables| {
        let event = serde_json::value::to_raw_value("ciphertext")?;
        let counted =
            |room| tables.counters().map(|counters| (counters[&room].undecrypted, counters[&room].undecryptable));
        tables.await_key(RoomKey(2), "$other", &event, "no-key")?;
        (0..1003).try_for_each(|number| tables.await_key(ROOM, &format!("${number}"), &event, "no-key"))?;
        tables.give_up_on_keys(ROOM)?;
        assert_eq!((counted(ROOM)?, tables.awaiting_keys(ROOM, 0)?[0].0), ((1000, 3), 5));
        for (id, hours) in [("$500", 7 * 24 + 1), ("$501", 7 * 24 - 1)] {
            tables.run("UPDATE undecrypted SET time = time - ? WHERE event_id = ?", (hours * HOUR, id))?;
        }
        tables.give_up_on_keys(ROOM)?;
        Ok([counted(ROOM)?, counted(RoomKey(2))?])
    });
    assert_eq!(bounds.await.unwrap(), [(999, 4), (1, 0)]);
}

#[tokio::test]
async fn writes_that_share_a_flush_all_commit_and_keep_the_version() {
    let (journal, home) = opened();
    let write = |number| journal.write_together(move |tables| append(tables, &[said(number, Kind::Trigger)]));
    futures_util::future::try_join_all((0..50).map(write)).await.unwrap();
    let (version, counters) = inspect(home.path()).unwrap().unwrap();
    assert_eq!((version, counters.waiting), (super::migrations::VERSION, 50));
}

#[tokio::test]
async fn a_slow_disk_is_waited_for_on_the_journals_thread() {
    let (journal, _home) = opened();
    let stall = || {
        journal.write(|_| {
            std::thread::sleep(std::time::Duration::from_millis(6));
            Ok(std::thread::current().id())
        })
    };
    for _ in 0..10 {
        assert_ne!(stall().await.unwrap(), std::thread::current().id());
    }
    assert_eq!(journal.read(|_| Ok(std::thread::current().id())).await.unwrap(), std::thread::current().id());
}

#[tokio::test]
async fn a_room_remembers_its_newest_events_and_no_more_than_its_limit() {
    let (journal, _home) = opened();
    let checked = journal.write(|tables| {
        tables.mark_seen(RoomKey(2), ["$0".to_owned()])?;
        let mut next = 0;
        for batch in [9000, 1, 200].into_iter().chain([1; 130]) {
            tables.mark_seen(ROOM, (next..next + batch).map(|number| format!("${number}")))?;
            next += batch;
            assert!(tables.number("SELECT count(*) FROM seen WHERE room = ?", [ROOM])? <= 8192);
            assert!(tables.has_seen(ROOM, &format!("${}", next - 8000))?);
        }
        tables.has_seen(RoomKey(2), "$0")
    });
    assert!(checked.await.unwrap());
}
