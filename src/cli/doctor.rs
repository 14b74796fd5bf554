//! `dsh-parley doctor`. It changes nothing, and reads no credential and no message's text.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::output::{Exit, Said};
use crate::bridge::context::STATE_DIRECTORY;
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::registry;
use crate::crosstalk::store::files;
use crate::crosstalk::store::mailbox::{CORRUPT, SET_ASIDE};
use crate::crosstalk::store::root::Root;
use crate::journal::counter::Counters;
use crate::journal::store;
use crate::private;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    text: String,
}

pub fn run(config: &Config, dsh_home: &Path) -> Said {
    let (root, state) = (Root::at(&config.root), dsh_home.join(STATE_DIRECTORY));
    let finding = |check, bad: bool, level, text| Finding { check, level: if bad { level } else { Level::Ok }, text };
    let mailboxes: Vec<PathBuf> = [root.inboxes(), root.all_held()]
        .iter()
        .flat_map(|parent| files::refs(parent).map(move |reference| parent.join(reference.as_str())))
        .chain([root.spool()])
        .collect();

    let exists = root.registry().is_dir();
    let directory = format!(
        "{} {}",
        config.root.display(),
        if exists { "is in use" } else { "does not exist yet; start DSH with the plugin, or give --dir" }
    );
    let mut private_paths: Vec<PathBuf> = root.directories().into_iter().chain(mailboxes.clone()).collect();
    private_paths.extend(files::names(&state).map(|name| state.join(name)).chain([state.clone()]));
    private_paths.retain(|path| path.metadata().is_ok_and(|metadata| !private::is_private(&metadata)));
    let exposed = private_paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let permissions = if exposed.is_empty() {
        "private to this user".to_owned()
    } else {
        format!("open to other users, or theirs: {exposed}")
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

    let version = format!("{} for {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let findings = [
        finding("binary", false, Level::Ok, version),
        finding("directory", !exists, Level::Warning, directory),
        finding("permissions", !exposed.is_empty(), Level::Problem, permissions),
        finding("peers", !stale.is_empty(), Level::Warning, format!("{} live, {} stale", live.len(), stale.len())),
        finding("held mail", held > 0, Level::Warning, format!("{held} waiting")),
        finding("quarantine", !quarantined.is_empty(), Level::Warning, format!("{} files{example}", quarantined.len())),
        match store::inspect(&state) {
            Ok(None) => finding("journal", false, Level::Ok, "none yet".into()),
            Ok(Some((version, counters))) => {
                let Counters { waiting, set_aside, undecrypted, undecryptable, sends_pending, sends_unknown } =
                    counters;
                let text = format!(
                    "sound; {waiting} waiting, {set_aside} set aside, {undecrypted} awaiting keys, {undecryptable} undecryptable, \
                     {sends_pending} sends pending, {sends_unknown} unknown; version {version}"
                );
                finding("journal", set_aside + undecryptable + sends_unknown > 0, Level::Warning, text)
            }
            Err(error) => finding("journal", true, Level::Problem, error.to_string()),
        },
    ];
    let healthy = findings.iter().all(|finding| finding.level != Level::Problem);
    let line = |Finding { check, level, text }: &Finding| {
        format!("{:<8} {check}: {text}", json!(level).as_str().unwrap_or_default())
    };
    Said {
        exit: if healthy { Exit::Success } else { Exit::Failure },
        json: json!({"ok": healthy, "findings": findings}),
        out: findings.iter().map(line).collect::<Vec<_>>().join("\n"),
        err: String::new(),
    }
}
