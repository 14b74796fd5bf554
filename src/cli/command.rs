//! Reads the arguments and runs the command.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, Subcommand};
use napi_derive::napi;
use serde_json::{Value, json};

use super::doctor;
use super::output::{Exit, Said};
use crate::crosstalk::config::Config;
use crate::crosstalk::peers::address::{self, AddressError};
use crate::crosstalk::send::post::{MAX_WAIT_SECONDS, PostError};
use crate::crosstalk::send::report::{Report, WaitOutcome};
use crate::crosstalk::send::script::Script;
use crate::crosstalk::store::message::{MAX_TEXT, ReplyStatus};
use crate::crosstalk::store::receipt::Status;
use crate::crosstalk::store::root::Root;
use crate::crosstalk::tools::render::{describe_peer, describe_report};
use crate::{config, text};

const EXIT_CODES: &str = "Exit codes:
  0  delivered or queued; answered with done; or no problem found
  1  a failure of this machine's, or doctor found a problem
  2  wrong usage
  3  no such conversation
  4  refused or held
  5  no answer
  6  answered with failed or declined";

/// Reach DSH conversations from a script.
#[derive(Parser)]
#[command(name = "dsh-parley", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result, or the error, as JSON
    #[arg(long, global = true)]
    json: bool,
    /// The crosstalk row's homeDir [default: $DSH_HOME/crosstalk]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// List the conversations that can be reached
    List,
    /// Send a message to a conversation
    #[command(after_help = EXIT_CODES)]
    Send {
        /// Its name or ref
        name: String,
        /// The message [default: standard input]
        text: Option<String>,
        /// A short recap, which the conversation's user sees
        #[arg(long)]
        summary: Option<String>,
        /// Wait for the answer and print it [default: 300 seconds]
        #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "300")]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_WAIT_SECONDS))]
        wait: Option<u64>,
    },
    /// Check the binary, the directories, the mail and the journal
    Doctor,
}

#[napi(object, object_from_js = false)]
pub struct CliResult {
    pub code: u32,
    pub stdout: String,
    pub stderr: String,
}

pub async fn run(arguments: Vec<String>, dsh_home: PathBuf) -> CliResult {
    let (as_json, said) = match Arguments::try_parse_from(["dsh-parley".to_owned()].iter().chain(&arguments)) {
        Ok(parsed) => (parsed.json, execute(parsed, &dsh_home).await),
        Err(error) if error.use_stderr() => {
            (arguments.iter().any(|argument| argument == "--json"), Said::error(Exit::Usage, error))
        }
        Err(help) => {
            (false, Said { exit: Exit::Success, json: Value::Null, out: help.to_string(), err: String::new() })
        }
    };
    let printed =
        |text: &str| if text.is_empty() { String::new() } else { format!("{}\n", text::for_terminal(text.trim_end())) };
    let (stdout, stderr) = if as_json {
        (printed(&said.json.to_string()), String::new())
    } else {
        (printed(&said.out), printed(&said.err))
    };
    CliResult { code: said.exit as u32, stdout, stderr }
}

async fn execute(arguments: Arguments, dsh_home: &Path) -> Said {
    let config = match Config::parse(&json!({"homeDir": arguments.dir}), dsh_home) {
        Ok(config) => config,
        Err(error) => return Said::error(Exit::Usage, error),
    };
    let root = Root::at(&config.root);
    match arguments.command {
        Command::Doctor => doctor::run(&config, dsh_home),
        Command::List => {
            let peers = address::peers(&root, config.stale_after);
            let out = peers.iter().map(describe_peer).collect::<Vec<_>>().join("\n");
            let err = if peers.is_empty() {
                format!("No conversation is live in {}.", config.root.display())
            } else {
                String::new()
            };
            Said { exit: Exit::Success, json: json!(peers), out, err }
        }
        Command::Send { name, text, summary, wait } => {
            let cwd = std::env::current_dir().map(|cwd| cwd.display().to_string()).unwrap_or_default();
            let script = Script::new(root.clone(), cwd);
            let sent = async {
                let unknown = |error: AddressError| Said::error(Exit::NoSuchPeer, error);
                let recipient = address::resolve(&root, config.stale_after, config::trim(&name), script.reference())
                    .map_err(unknown)?;
                let text = text.map_or_else(standard_input, Ok)?;
                script.send(&recipient, text, summary, wait.map(Duration::from_secs)).await.map_err(|error| {
                    Said::error(if matches!(error, PostError::Storage(_)) { Exit::Failure } else { Exit::Usage }, error)
                })
            };
            sent.await.map_or_else(|said| said, |report| reported(&report, wait.is_some()))
        }
    }
}

fn standard_input() -> Result<String, Said> {
    let input = std::io::stdin();
    if input.is_terminal() {
        return Err(Said::error(Exit::Usage, "Give the message as an argument or on standard input."));
    }
    let mut bytes = Vec::new();
    // One character more than any message may have, so that a longer input is refused and not cut.
    input.take(4 * (MAX_TEXT as u64 + 1)).read_to_end(&mut bytes).map_err(|error| Said::error(Exit::Failure, error))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim_end().to_owned())
}

fn reported(report: &Report, waited: bool) -> Said {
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
    Said { exit, json, out, err }
}
