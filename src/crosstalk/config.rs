//! The `crosstalk` row's config, cleaned and checked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::receive::policy::Allowlist;
use super::remote::config::Remote;
use super::store::identity;
use crate::config::{ConfigError, Fields, invalid};
use crate::support::{HOUR, Millis};

const KEYS: [&str; 15] = [
    "homeDir",
    "cwd",
    "name",
    "accept",
    "mode",
    "allowlist",
    "notifyUser",
    "heartbeatIntervalMs",
    "inboxPollMs",
    "staleAfterMs",
    "maxInboxAttempts",
    "holdHours",
    "recallDays",
    "maxAgentTurns",
    "remote",
];

#[derive(Clone, Debug)]
pub struct Config {
    pub root: PathBuf,
    /// Tells this DSH home from others that share `root`.
    pub host: String,
    /// Advertised in place of each conversation's own directory.
    pub cwd: Option<String>,
    pub name: Option<String>,
    /// `None` accepts every peer.
    pub allowlist: Option<Allowlist>,
    /// It has entries, and `mode` does not turn it on.
    pub allowlist_is_off: bool,
    pub notify_user: bool,
    pub heartbeat: Duration,
    pub poll: Duration,
    pub stale_after: Millis,
    pub max_inbox_attempts: u32,
    pub hold: Millis,
    pub recall: Millis,
    pub max_agent_turns: u32,
    pub remote: Option<Remote>,
}

impl Config {
    /// Mail to another machine always spends some time on the way, and clocks differ.
    pub fn remote_hold(&self) -> Millis {
        self.hold.max(HOUR / 12)
    }

    pub fn parse(raw: &Value, dsh_home: &Path) -> Result<Self, ConfigError> {
        const DAY: f64 = 86_400_000.0;
        if !raw.is_null() && !raw.is_object() {
            return invalid("config", "must be a mapping of keys to values");
        }
        let fields = Fields(raw);
        fields.only(&KEYS)?;
        fields.choice("accept", &[("same-user", ())])?;
        let name = fields.text("name")?;
        if name.as_deref().is_some_and(|name| !identity::is_name(name) || identity::is_ref(name)) {
            return invalid(
                "name",
                "must match [a-z0-9][a-z0-9-]*, have at most 48 characters and not look like a ref",
            );
        }
        let allowlist = Allowlist::new(fields.list("allowlist")?.into_iter().map(expand_home));
        let allowlist = allowlist.or_else(|error| invalid("allowlist", format!("has a bad glob: {error}")))?;
        let restricts = fields.choice("mode", &[("open", false), ("allowlist", true)])?;
        let heartbeat = fields.number("heartbeatIntervalMs", 10_000.0, 10.0..=DAY)?;
        let stale_after = fields.number("staleAfterMs", 2.0 * heartbeat, 10.0..=2.0 * DAY)?;
        if stale_after <= heartbeat {
            return invalid("staleAfterMs", "must be longer than heartbeatIntervalMs");
        }
        let root = match fields.text("homeDir")? {
            Some(typed) => std::path::absolute(expand_variable(&typed, dsh_home)?)
                .or_else(|_| invalid("homeDir", "must be a path"))?,
            None => dsh_home.join("crosstalk"),
        };
        Ok(Self {
            root,
            host: crate::support::digest(&dsh_home.to_string_lossy(), 12),
            cwd: fields.text("cwd")?.map(|cwd| expand_home(&cwd)),
            name,
            allowlist: restricts.then_some(allowlist),
            allowlist_is_off: !restricts && !fields.list("allowlist")?.is_empty(),
            notify_user: fields.flag("notifyUser", true)?,
            heartbeat: Duration::from_millis(heartbeat as u64),
            poll: Duration::from_millis(fields.number("inboxPollMs", 1000.0, 10.0..=DAY)? as u64),
            stale_after: stale_after as Millis,
            max_inbox_attempts: fields.number("maxInboxAttempts", 30.0, 1.0..=1e6)? as u32,
            hold: (fields.number("holdHours", 24.0, 0.0..=8760.0)? * HOUR as f64) as Millis,
            recall: (fields.number("recallDays", 7.0, 0.0..=3650.0)? * DAY) as Millis,
            max_agent_turns: fields.number("maxAgentTurns", 50.0, 1.0..=1e6)? as u32,
            remote: fields.within("remote", Remote::parse)?,
        })
    }
}

/// No shell reads the config, so a variable would otherwise become a folder's name.
fn expand_variable(path: &str, dsh_home: &Path) -> Result<String, ConfigError> {
    let (first, rest) = path.split_at(path.find(std::path::is_separator).unwrap_or(path.len()));
    match first {
        "$DSH_HOME" | "${DSH_HOME}" | "%DSH_HOME%" => Ok(format!("{}{rest}", dsh_home.display())),
        "$HOME" | "${HOME}" | "%USERPROFILE%" => Ok(expand_home(&format!("~{rest}"))),
        _ if first.starts_with(['$', '%']) => {
            invalid("homeDir", "can start with ~, $HOME or $DSH_HOME, and no other variable")
        }
        _ => Ok(expand_home(path)),
    }
}

fn expand_home(path: &str) -> String {
    shellexpand::tilde_with_context(path, || std::env::home_dir()?.into_os_string().into_string().ok()).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(raw: Value) -> Result<Config, ConfigError> {
        Config::parse(&raw, Path::new("/dsh"))
    }

    #[test]
    fn defaults_and_typed_values() {
        let defaults = parse(Value::Null).unwrap();
        assert_eq!((defaults.root, defaults.stale_after), ("/dsh/crosstalk".into(), 20_000));
        assert_eq!(parse(json!({"homeDir": "$DSH_HOME/talk"})).unwrap().root, Path::new("/dsh/talk"));
        let typed = parse(
            json!({"homeDir": " ~/talk\r\n", "name": "boss ", "heartbeatIntervalMs": "500", "mode": "Allowlist"}),
        )
        .unwrap();
        assert_eq!(typed.root, std::env::home_dir().unwrap().join("talk"));
        assert_eq!((typed.name.as_deref(), typed.stale_after, typed.allowlist.is_some()), (Some("boss"), 1000, true));
    }

    #[test]
    fn a_wrong_value_names_its_key() {
        for (key, value) in [
            ("name", json!("My Name")),
            ("name", json!("ct-abcdef")),
            ("accept", json!("anyone")),
            ("homeDir", json!("$TALK/x")),
            ("mode", json!("closed")),
            ("allowlist", json!([7])),
            ("allowList", json!([])),
            ("inboxPollMs", json!(0)),
            ("staleAfterMs", json!(500)),
            ("holdHours", json!("a day")),
            ("notifyUser", json!("maybe")),
        ] {
            assert_eq!(parse(json!({key: value})).unwrap_err().key, key);
        }
        for (key, value) in
            [("roomId", json!("")), ("machine", json!("my pc")), ("users", json!([])), ("user", json!("@a:b"))]
        {
            let mut remote = json!({"roomId": "!r", "machine": "Desk", "users": "@a:b"});
            assert!(parse(json!({"remote": remote})).is_ok());
            remote[key] = value;
            assert_eq!(parse(json!({"remote": remote})).unwrap_err().key, format!("remote.{key}"));
        }
    }
}
