//! What users have stored must open in every later release. The fixtures are frozen: a change of format adds a
//! version, a migration and new fixtures beside them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::crosstalk::peers::{known, machines, registry};
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::{message, receipt, spool};
use crate::matrix::journal::Journal;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/__test__/fixtures/v1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Writing back what was read shows that no field was dropped or renamed.
pub fn assert_opens_whole<T: Serialize + DeserializeOwned>(stored: &Value) {
    assert_eq!(serde_json::to_value(T::deserialize(stored).unwrap()).unwrap(), *stored);
}

pub fn crosstalk_fixture(name: &str) -> Value {
    serde_json::from_str(&fixture(&format!("crosstalk/{name}.json"))).unwrap()
}

/// The journal of version 1, with the directory that holds it.
pub fn journal_fixture() -> (Journal, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(home.path().join("journal.sqlite"))
        .unwrap()
        .execute_batch(&fixture("journal.sql"))
        .unwrap();
    (Journal::open(home.path()).unwrap(), home)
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

#[test]
fn a_journal_of_version_1() {
    let (journal, _home) = journal_fixture();
    let next = journal.write(|tables| {
        let counters = tables.counters()?;
        let counted = [
            counters.waiting,
            counters.set_aside,
            counters.undecrypted,
            counters.undecryptable,
            counters.sends_pending,
            counters.sends_unknown,
        ];
        assert_eq!(counted, [2, 1, 1, 3, 1, 2]);
        assert_eq!(
            (tables.aim("bridge", "@wren:hs.test", "!room")?, tables.cursor("bridge")?),
            (None, Some("s42".into()))
        );
        assert_eq!(tables.pinned_alias("#team:hs.test")?.as_deref(), Some("!room"));
        assert!(tables.has_seen("$one")? && tables.is_aside("$answer")? && tables.was_relayed("laptop msg-1")?);
        assert_eq!(tables.stored_sends()?[0].after.as_deref(), Some("s41"));
        assert_eq!(tables.awaiting_keys("!room", 0)?.len(), 1);
        tables.settle(&tables.in_flight()?.unwrap())?;
        tables.dispatch("parley-2", "session-1")
    });
    let text = next.unwrap().unwrap().text;
    let record = r#"time="1970-01-01T00:00:01Z" late=true thread="$root" attachment="a.png" type="image/png" size="7">
Speaker: Ada (@ada:hs.test)
In reply to: Wren (@wren:hs.test): send it
look
"#;
    assert!(text.contains(record) && text.contains("Omitted: 4 ") && !text.contains("in flight"), "{text}");
}
