//! `dsh-parley doctor`. It changes nothing, and reads no credential and no message's text.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::findings::{Finding, Level, report};
use super::output::Output;
use super::status;
use crate::bridge::status::codes::Detail;
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::registry;
use crate::crosstalk::store::identity::Ref;
use crate::crosstalk::store::mailbox::{CORRUPT, SET_ASIDE};
use crate::crosstalk::store::root::Root;
use crate::journal::counter::Counters;
use crate::journal::store;
use crate::{files, private};

fn finding(check: &'static str, bad: bool, level: Level, text: String) -> Finding {
    Finding::new(check, if bad { level } else { Level::Ok }, text)
}

pub async fn run(config: &Config, state: &Path) -> Output {
    let (bridge, status) = status::examine(state).await;
    let version = format!("{} for {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let mut findings = vec![Finding::new("binary", Level::Ok, version)];
    findings.extend(files_and_mail(config, state).into_iter().chain([journal(state)]).chain(bridge));
    let is_named = findings.iter().any(|finding| finding.code.as_deref() == Some("disk-full"));
    if !is_named && state.ancestors().find(|path| path.exists()).is_some_and(private::is_disk_full) {
        findings.push(status::disk_full("disk"));
    }
    report(&findings, status)
}

fn files_and_mail(config: &Config, state: &Path) -> Vec<Finding> {
    let root = Root::at(&config.root);
    let mailboxes: Vec<PathBuf> = [root.inboxes(), root.all_held()]
        .iter()
        .flat_map(|parent| Ref::all_in(parent).map(move |reference| parent.join(reference.as_str())))
        .chain([root.spool()])
        .collect();

    let exists = root.registry().is_dir();
    let directory = format!(
        "{} {}",
        config.root.display(),
        if exists { "is in use" } else { "does not exist yet; start DSH with the plugin, or give --dir" }
    );
    let mut private_paths: Vec<PathBuf> = root.directories().into_iter().chain(mailboxes.clone()).collect();
    private_paths.extend(files::names(state).map(|name| state.join(name)).chain([state.to_owned()]));
    let read_only =
        private_paths.iter().chain([&config.root]).find(|path| path.exists() && !private::is_writable(path));
    let writing = read_only.map(|path| {
        format!("{} cannot be written. Make it writable for this user, for example with chmod u+w.", path.display())
    });
    private_paths.retain(|path| path.metadata().is_ok_and(|metadata| !private::is_private(&metadata)));
    let exposed = private_paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let permissions = if exposed.is_empty() {
        "private to this user".to_owned()
    } else {
        format!("open to other users, or theirs: {exposed}. Close them with chmod go-rwx.")
    };

    let fresh = |reference: &_| registry::fresh(&root, reference, config.stale_after).is_some();
    let (live, stale): (Vec<_>, Vec<_>) = registry::refs(&root).partition(fresh);
    let held: usize = mailboxes
        .iter()
        .filter(|path| !path.starts_with(root.inboxes()))
        .map(|path| files::json_names(path).count())
        .sum();
    let is_quarantined = |name: &String| [CORRUPT, SET_ASIDE].iter().any(|suffix| name.ends_with(suffix));
    let quarantined: Vec<PathBuf> = mailboxes
        .iter()
        .flat_map(|path| files::names(path).filter(is_quarantined).map(move |name| path.join(name)))
        .collect();
    let example = quarantined.first().map(|path| format!(", such as {}", path.display())).unwrap_or_default();

    let absent = if live.is_empty() && exists { ". If DSH is stopped, start it; mail waits until then." } else { "" };
    let is_open =
        live.iter().any(|reference| registry::read(&root, reference).is_some_and(|beat| beat.allowlist_is_off));
    let mut findings = vec![
        finding("directory", !exists, Level::Warning, directory),
        finding("permissions", !exposed.is_empty(), Level::Problem, permissions),
        finding("writing", writing.is_some(), Level::Problem, writing.unwrap_or_else(|| "allowed".into())),
        finding(
            "peers",
            !stale.is_empty() || !absent.is_empty(),
            Level::Warning,
            format!("{} live, {} stale{absent}", live.len(), stale.len()),
        ),
        finding("held mail", held > 0, Level::Warning, format!("{held} waiting")),
        finding("quarantine", !quarantined.is_empty(), Level::Warning, format!("{} files{example}", quarantined.len())),
    ];
    findings.extend(
        is_open.then(|| {
            Finding::coded("allowlist", Level::Warning, "", ("warnings", &json!("allowlist-off")), &Value::Null)
        }),
    );
    findings
}

fn journal(state: &Path) -> Finding {
    match store::inspect(state) {
        Ok(None) => Finding::new("journal", Level::Ok, "none yet"),
        Ok(Some((version, counters))) => {
            let Counters { waiting, set_aside, undecrypted, undecryptable, sends_pending, sends_unknown } = counters;
            let text = format!(
                "sound; {waiting} waiting, {set_aside} set aside, {undecrypted} awaiting keys, {undecryptable} undecryptable, \
                 {sends_pending} sends pending, {sends_unknown} unknown; version {version}"
            );
            finding("journal", set_aside + undecryptable + sends_unknown > 0, Level::Warning, text)
        }
        // SQLite needs room even to read, and does not always say so.
        Err(error) if Detail::from(&error) == Detail::JournalUnavailable && private::is_disk_full(state) => {
            status::disk_full("journal")
        }
        Err(error) => {
            Finding::coded("journal", Level::Problem, "", ("details", &json!(Detail::from(&error))), &Value::Null)
        }
    }
}
