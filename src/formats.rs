//! What users have stored must open in every later release. The fixtures are frozen: a change of format adds a
//! version, a migration and new fixtures beside them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bridge::chat::delivery::Launch;
use crate::bridge::context::stored_ledger;
use crate::bridge::room::reading::Reading;
use crate::bridge::scripts::folder;
use crate::crosstalk::peers::{known, machines, registry};
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::{message, receipt, spool};
use crate::journal::chat::ChatState;
use crate::journal::conversation::Conversation;
use crate::journal::counter::Counters;
use crate::journal::outbox::StoredSend;
use crate::journal::record::{Kind, Record};
use crate::journal::reply_due::Due;
use crate::journal::room::RoomFacts;
use crate::journal::store::{self, Journal};
use crate::matrix::auth::login::Login;
use crate::rights::{self, Asker, Rights, Work};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/__test__/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Writing back what was read shows that no field was dropped or renamed.
pub fn assert_opens_whole<T: Serialize + DeserializeOwned>(stored: &Value) {
    assert_eq!(serde_json::to_value(T::deserialize(stored).unwrap()).unwrap(), *stored);
}

pub fn crosstalk_fixture(name: &str) -> Value {
    serde_json::from_str(&fixture(&format!("v1/crosstalk/{name}.json"))).unwrap()
}

#[test]
fn crosstalk_files_of_version_1() {
    assert_opens_whole::<message::Message>(&crosstalk_fixture("message"));
    assert_opens_whole::<receipt::Receipt>(&crosstalk_fixture("receipt"));
    assert_opens_whole::<registry::Heartbeat>(&crosstalk_fixture("heartbeat"));
    assert_opens_whole::<known::Identity>(&crosstalk_fixture("identity"));
    assert_opens_whole::<known::Activity>(&crosstalk_fixture("activity"));
    assert_opens_whole::<spool::Item>(&crosstalk_fixture("spooled"));
    assert_opens_whole::<machines::Directory>(&crosstalk_fixture("machines"));
    assert_opens_whole::<crate::crosstalk::remote::gateway::Wire>(&crosstalk_fixture("event"));
}

#[test]
fn a_ref_is_derived_as_it_always_was() {
    assert_eq!(Ref::of("session-1").as_str(), "ct-84097828fc31a");
}

#[tokio::test]
async fn a_journal_of_version_1() {
    let home = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(home.path().join("journal.sqlite"))
        .unwrap()
        .execute_batch(&fixture("v1/journal.sql"))
        .unwrap();
    let counters =
        Counters { waiting: 2, set_aside: 1, undecrypted: 1, undecryptable: 3, sends_pending: 1, sends_unknown: 2 };
    assert_eq!(store::inspect(home.path()).unwrap(), Some((1, counters)));
    let journal = Journal::open(home.path()).unwrap();
    assert_eq!(store::inspect(home.path()).unwrap(), Some((4, counters)));
    let next = journal.write(move |tables| {
        let room = tables.room(&tables.room_id("#team:hs.test")?.unwrap())?;
        assert_eq!(
            (room.id.as_str(), room.user_id.as_deref(), room.cursor.as_deref(), room.agent_turns),
            ("!room", Some("@wren:hs.test"), Some("s42"), 3)
        );
        assert_eq!(room.facts.encryption.unwrap()["algorithm"], "m.megolm.v1.aes-sha2");
        assert_eq!(tables.counters()?[&room.key], counters);
        assert_opens_whole::<Login>(&tables.login(ruma::user_id!("@Wren:hs.test"))?.unwrap());
        assert!(
            tables.has_seen(room.key, "$one")?
                && tables.is_hidden(room.key, "$answer")?
                && tables.was_relayed("laptop msg-1")?
        );
        assert_eq!(tables.get::<String>("machine:laptop")?.as_deref(), Some("@ada:hs.test"));
        let send = tables.stored_sends(room.key)?.remove(0);
        assert_eq!((&*send.id, send.after.as_deref()), ("send-1", Some("s41")));
        assert_eq!(tables.awaiting_keys(room.key, 0)?.len(), 1);
        let chat = tables.open_chat(room.key, None)?;
        assert_eq!((chat.session_id, tables.owner_of("session-1")?), (Some("session-1".into()), Some(chat.id)));
        let flight = tables.in_flight(chat.id)?.unwrap();
        assert_eq!((&*flight.id, flight.through), ("parley-1", 1));
        let launch = || Launch::Turn(None).store(tables, (room.key, chat.id), "session-1".into(), &Default::default());
        assert_eq!((launch()?, tables.in_flight(chat.id)?.as_ref()), (None, Some(&flight)));
        tables.settle(chat.id, &flight)?;
        launch()
    });
    let text = next.await.unwrap().unwrap().0.text;
    let record = r#"late=true thread="$root" attachment="a.png" type="image/png" size="7">
Speaker: Ada (@ada:hs.test)
In reply to: Wren (@wren:hs.test): send it
look
"#;
    assert!(text.contains(record) && text.contains("Omitted: 4 ") && !text.contains("in flight"), "{text}");

    let backup = rusqlite::Connection::open(home.path().join("journal.v1.sqlite")).unwrap();
    assert_eq!(backup.query_row("SELECT count(*) FROM buffer", [], |row| row.get(0)), Ok(2));
}

#[test]
fn the_command_lines_and_the_cards_files_of_version_1() {
    let stored = |name: &str| serde_json::from_str(&fixture(&format!("v2/{name}.json"))).unwrap();
    assert_opens_whole::<folder::Targets>(&stored("rooms"));
    assert_opens_whole::<folder::Request>(&stored("post"));
    assert_opens_whole::<crate::crosstalk::saved::Saved>(&stored("crosstalk-settings"));
}

fn open_dump(name: &str) -> (tempfile::TempDir, rusqlite::Connection, Journal) {
    let home = tempfile::tempdir().unwrap();
    let database = rusqlite::Connection::open(home.path().join("journal.sqlite")).unwrap();
    database.execute_batch(&fixture(name)).unwrap();
    let journal = Journal::open(home.path()).unwrap();
    (home, database, journal)
}

fn check_each(database: &rusqlite::Connection, query: &str, check: fn(&Value)) {
    let mut statement = database.prepare(query).unwrap();
    let rows = statement.query_map([], |row| row.get::<_, String>(0)).unwrap();
    assert!(rows.map(|json| check(&serde_json::from_str(&json.unwrap()).unwrap())).count() > 0, "{query}");
}

#[tokio::test]
async fn a_journal_of_version_2() {
    let (_home, database, journal) = open_dump("v2/journal.sql");
    let each = |query, check| check_each(&database, query, check);
    each("SELECT login FROM account", assert_opens_whole::<Login>);
    each("SELECT facts FROM room", assert_opens_whole::<RoomFacts>);
    each("SELECT state FROM chat", assert_opens_whole::<ChatState>);
    each("SELECT record FROM inbox", assert_opens_whole::<Record>);
    each("SELECT due FROM reply_due", assert_opens_whole::<Due>);
    each("SELECT send FROM outbox", assert_opens_whole::<StoredSend>);

    let team = journal.read(|tables| {
        let room = tables.rooms()?.pop().unwrap();
        let chat = tables.chats(room.key)?.remove(0);
        let waiting: Vec<_> = tables.next_waiting(room.key, chat.id, 10)?.iter().map(|waiting| waiting.kind).collect();
        Ok((
            room.cursor.is_some(),
            chat.session_id.is_some(),
            waiting,
            tables.replies_due(room.key)?.remove(0).1.thread.is_some(),
        ))
    });
    assert_eq!(team.await.unwrap(), (true, true, vec![Kind::Trigger, Kind::Command], true));
}

#[tokio::test]
async fn a_journal_of_version_3() {
    let (home, database, journal) = open_dump("v3/journal.sql");
    let each = |query, check| check_each(&database, query, check);
    each("SELECT facts FROM room", assert_opens_whole::<RoomFacts>);
    each("SELECT state FROM chat WHERE session_id IS NOT NULL", assert_opens_whole::<ChatState>);
    each("SELECT facts FROM conversation", assert_opens_whole::<Conversation>);
    each("SELECT record FROM inbox", assert_opens_whole::<Record>);
    each("SELECT due FROM reply_due", assert_opens_whole::<Due>);
    each("SELECT asker FROM guest", assert_opens_whole::<Asker>);
    each("SELECT pieces FROM work", assert_opens_whole::<Vec<Work>>);
    each("SELECT value FROM meta WHERE key LIKE 'reading:%'", assert_opens_whole::<Reading>);

    let watched = journal.read(|tables| {
        assert_eq!(crate::bridge::served::verified::stored(tables)?.len(), 1);
        tables.rooms()?.iter().map(|room| tables.review_watches(room.key)).collect::<Result<Vec<_>, _>>()
    });
    let ledgers = watched.await.unwrap().concat().into_iter().map(|(_, id)| stored_ledger(home.path(), id.as_str()));
    let found: Vec<_> = ledgers.map(|ledger| (ledger.pieces[0].kind, ledger.guest.map(|it| it.rights))).collect();
    assert_eq!(found, [(rights::Kind::Job, None), (rights::Kind::Report, Some(Rights::Ask))]);
}

#[tokio::test]
async fn a_journal_of_version_4() {
    let (_home, database, journal) = open_dump("v4/journal.sql");
    let each = |query, check| check_each(&database, query, check);
    each("SELECT facts FROM room WHERE facts -> 'cap' IS NOT NULL", assert_opens_whole::<RoomFacts>);
    each("SELECT state FROM chat WHERE state -> '$.named.task' IS NOT NULL", assert_opens_whole::<ChatState>);
    each("SELECT state FROM chat WHERE state -> 'goal_notices' IS NOT NULL", assert_opens_whole::<ChatState>);
    each("SELECT due FROM reply_due WHERE due -> 'round' IS NOT NULL", assert_opens_whole::<Due>);
    each("SELECT value FROM meta WHERE key = 'away'", assert_opens_whole::<crate::bridge::served::away::Away>);
    assert_eq!(journal.read(|tables| tables.used_since(None, 0)).await.unwrap(), 480);

    // Signing out leaves the task, and no word of its request.
    journal.write(|tables| tables.forget_messages()).await.unwrap();
    each("SELECT state FROM chat WHERE state -> '$.named.task' IS NOT NULL", |state| {
        assert_opens_whole::<ChatState>(state);
        assert!(!state.to_string().contains("Write the notes"));
    });
}
