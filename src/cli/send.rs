//! `dsh-parley list`, `send` and `ask`.

use std::time::Duration;

use serde_json::json;

use super::input;
use super::output::{Exit, Output};
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::address;
use crate::crosstalk::send::post::PostError;
use crate::crosstalk::send::report::{Report, WaitOutcome};
use crate::crosstalk::send::script::Script;
use crate::crosstalk::store::message::ReplyStatus;
use crate::crosstalk::store::receipt::Status;
use crate::crosstalk::store::root::Root;
use crate::crosstalk::tools::render::{describe_peer, describe_report};

#[derive(clap::Args)]
pub struct Mail {
    /// The conversation's name or ref
    name: String,
    /// The message [default, or with -: standard input]
    text: Option<String>,
    /// A short recap, which the conversation's user sees
    #[arg(long)]
    summary: Option<String>,
}

pub fn list(config: &Config, name: Option<String>) -> Output {
    let all = address::peers(&Root::at(&config.root), config.stale_after);
    let (listed, more) = address::shortlist(all.clone(), name.as_deref().unwrap_or_default());
    let more = (more > 0).then(|| format!("And {more} more. Find one with: dsh-parley list <part of its name>"));
    let out = listed.iter().map(describe_peer).chain(more).collect::<Vec<_>>().join("\n");
    let peers = if name.is_some() { listed } else { all };
    let err = if peers.is_empty() {
        format!("No {}conversation is live in {}.", if name.is_some() { "such " } else { "" }, config.root.display())
    } else {
        String::new()
    };
    Output { exit: Exit::Success, json: json!(peers), out, err }
}

pub async fn send(config: &Config, mail: Mail, wait: Option<u64>) -> Result<Output, Output> {
    Ok(reported(&deliver(config, mail, wait).await?, wait.is_some()))
}

/// Like a send that waits, but the final text of a turn that ended well counts as its answer.
pub async fn ask(config: &Config, mail: Mail, wait: u64) -> Result<Output, Output> {
    let report = deliver(config, mail, Some(wait)).await?;
    Ok(match report.final_text.clone().filter(|_| report.failure.is_none()) {
        Some(out) => Output { exit: Exit::Success, json: json!(report), out, err: String::new() },
        None => reported(&report, true),
    })
}

async fn deliver(config: &Config, Mail { name, text, summary }: Mail, wait: Option<u64>) -> Result<Report, Output> {
    let (root, cwd) =
        (Root::at(&config.root), std::env::current_dir().map(|cwd| cwd.display().to_string()).unwrap_or_default());
    let script = Script::new(root.clone(), cwd);
    let recipient = address::resolve(&root, config.stale_after, crate::config::trim(&name), script.reference());
    let recipient = recipient.map_err(|error| Output::error(Exit::NoSuchPeer, error))?;
    let sent = script.send(&recipient, input::text(text)?, summary, wait.map(Duration::from_secs)).await;
    sent.map_err(|error| {
        Output::error(if matches!(error, PostError::Storage(_)) { Exit::Failure } else { Exit::Usage }, error)
    })
}

fn reported(report: &Report, waited: bool) -> Output {
    let answer = report.replies.last().filter(|_| report.outcome == Some(WaitOutcome::Answered));
    let exit = match answer.map(|answer| answer.status) {
        Some(ReplyStatus::Done) => Exit::Success,
        Some(_) => Exit::Declined,
        None if matches!(report.status, Status::Held | Status::Refused) => Exit::Refused,
        None if waited => Exit::NoAnswer,
        None => Exit::Success,
    };
    let json = json!(report);
    // With --wait, standard output holds the answer and nothing else.
    let (out, err) = match answer {
        Some(answer) => (answer.text.clone(), String::new()),
        None if waited => (String::new(), describe_report(&json)),
        None => (describe_report(&json), String::new()),
    };
    Output { exit, json, out, err }
}
