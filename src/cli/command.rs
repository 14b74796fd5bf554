//! Reads the arguments and runs the command.

use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};
use napi_derive::napi;
use serde_json::{Value, json};

use super::output::{Exit, Output};
use super::post::{self, Posting};
use super::send::{self, Mail};
use super::{doctor, status};
use crate::bridge::context::STATE_DIRECTORY;
use crate::crosstalk::config::Config;
use crate::crosstalk::send::post::MAX_WAIT_SECONDS;
use crate::text;

const EXIT_CODES: &str = "Exit codes:
  0  delivered or queued; answered with done; or no problem found
  1  a failure of this machine's, or status or doctor found a problem
  2  wrong usage
  3  no such conversation or room
  4  refused or held
  5  no answer
  6  answered with failed or declined";

/// Reach DSH conversations and Matrix rooms from a script.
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
    List {
        /// Only those with this in their name, title, folder or room
        name: Option<String>,
    },
    /// Send a message to a conversation
    #[command(after_help = EXIT_CODES)]
    Send {
        #[command(flatten)]
        mail: Mail,
        /// Wait for the answer and print it [default: 300 seconds]
        #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "300")]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_WAIT_SECONDS))]
        wait: Option<u64>,
    },
    /// Ask a conversation, and print its answer or else the final text of its turn
    #[command(after_help = EXIT_CODES)]
    Ask {
        #[command(flatten)]
        mail: Mail,
        /// How long to wait
        #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = clap::value_parser!(u64).range(1..=MAX_WAIT_SECONDS))]
        wait: u64,
    },
    /// Post to a Matrix room as the agent, with no model turn
    #[command(after_help = EXIT_CODES)]
    Post(Posting),
    /// Show the running bridge: its account, device and rooms, and who was ignored
    Status,
    /// Look for faults in the bridge, the directories, the mail and the journal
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
        Ok(parsed) => (parsed.json, execute(parsed, &dsh_home).await.unwrap_or_else(|said| said)),
        Err(error) if error.use_stderr() => {
            (arguments.iter().any(|argument| argument == "--json"), Output::error(Exit::Usage, error))
        }
        Err(help) => {
            (false, Output { exit: Exit::Success, json: Value::Null, out: help.to_string(), err: String::new() })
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

async fn execute(arguments: Arguments, dsh_home: &Path) -> Result<Output, Output> {
    let config = Config::parse(&json!({"homeDir": arguments.dir}), dsh_home)
        .map_err(|error| Output::error(Exit::Usage, error))?;
    let state = dsh_home.join(STATE_DIRECTORY);
    match arguments.command {
        Command::List { name } => Ok(send::list(&config, name)),
        Command::Send { mail, wait } => send::send(&config, mail, wait).await,
        Command::Ask { mail, wait } => send::ask(&config, mail, wait).await,
        Command::Post(posting) => post::run(&state, posting).await,
        Command::Status => Ok(status::run(&state).await),
        Command::Doctor => Ok(doctor::run(&config, &state).await),
    }
}
