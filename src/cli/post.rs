//! `dsh-parley post`.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::findings::words;
use super::output::{Exit, Output};
use super::{host, input};
use crate::bridge::scripts::folder::{Folder, Post, Posted, SET_ASIDE, Target, Targets};
use crate::crosstalk::store::identity;
use crate::matrix::address;
use crate::matrix::files::MAX_MEDIA_BYTES;
use crate::{config, files, text};

const MAX_WAITING: usize = 1000;
const NEEDS_APPROVAL: &str =
    "Each send to that room needs an approval (approveSends), which a script cannot give. Nothing was posted.";

#[derive(clap::Args)]
pub struct Posting {
    /// The message [default without --file, or with -: standard input]
    text: Option<String>,
    /// The room's ID, its name from !name, or an alias that the settings use [default: the main room, or else
    /// the only owner's direct chat, or else the only room]
    #[arg(long)]
    room: Option<String>,
    /// A file of up to 10 MiB to post
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

pub async fn run(state: &Path, Posting { text, room, file }: Posting) -> Result<Output, Output> {
    let text = if text.is_none() && file.is_some() { String::new() } else { input::text(text)? };
    let text = text::without_terminal_codes(&text).into_owned();
    let has_text = !text.trim().is_empty();
    if !has_text && file.is_none() {
        return Err(Output::error(Exit::Usage, "The message is empty."));
    }
    let (folder, data) = (Folder::within(state), file.as_deref().map(read_file).transpose()?);
    // A running bridge brings its list of rooms up to date before it answers.
    let status = host::status(&folder).await;
    let Target { room_id, name, approve_sends, .. } =
        choose(files::read::<Targets>(&folder.targets()).unwrap_or_default().rooms, room)?;
    if approve_sends {
        return Err(Output::error(Exit::Refused, NEEDS_APPROVAL));
    }
    if folder.waiting().len() >= MAX_WAITING {
        return Err(Output::error(
            Exit::Refused,
            format!("{MAX_WAITING} posts are waiting already. Run dsh-parley doctor."),
        ));
    }
    let file_name = file.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let id = folder.ask(Some(Post { room_id: room_id.clone(), text, file_name }), data.as_deref()).await;
    let id = id.map_err(|error| Output::error(Exit::Failure, format!("The post could not be stored: {error}")))?;
    let said = |status: &str, reason: String| Output {
        exit: Exit::Success,
        json: json!({"status": status, "roomId": room_id, "reason": reason}),
        out: format!("{status}: post to {name}; {reason}"),
        err: String::new(),
    };
    let obstacle = match &status {
        Err(error) => Some(error.to_string()),
        Ok(status) => obstacle(status, room_id.as_str()),
    };
    if let Some(obstacle) = obstacle {
        return Ok(said("queued", format!("it is kept, and is posted once that is possible. {obstacle}")));
    }
    let posted = host::answer(&folder, &id).await;
    // The script is told, so nothing needs keeping for `doctor`.
    if posted.is_some() {
        let _ = [SET_ASIDE, "data"].map(|extension| std::fs::remove_file(folder.request(&id, extension)));
    }
    match posted {
        Some(Posted::Sent) => Ok(said("delivered", "the room has it.".into())),
        None => Ok(said(
            "queued",
            "the homeserver has not confirmed all of it yet, and it is retried. Do not post it again.".into(),
        )),
        Some(Posted::WithoutFile(why)) => {
            let rest = if has_text { " The text is in the room, so do not post it again." } else { "" };
            Err(Output::error(Exit::Refused, format!("The file was not posted: {why}.{rest}")))
        }
        Some(Posted::NeedsApproval) => Err(Output::error(Exit::Refused, NEEDS_APPROVAL)),
        Some(Posted::NoSuchRoom) => Err(Output::error(Exit::NoSuchPeer, "The agent no longer serves that room.")),
        Some(Posted::Failed) => Err(Output::error(
            Exit::Refused,
            "The homeserver did not take the post. Check that the agent may write in that room.",
        )),
    }
}

/// What keeps the bridge from the room. A fault of its conversation does not.
fn obstacle(status: &serde_json::Value, room_id: &str) -> Option<String> {
    let room = status["rooms"].as_array().into_iter().flatten().find(|room| room["roomId"] == room_id);
    let subject = room.unwrap_or(status);
    let cause = subject["detail"].as_str().map(|detail| words(&format!("/details/{detail}"), subject));
    cause.filter(|_| room.is_none() || subject["state"] == "connecting" || subject["detail"] == "removed-from-room")
}

fn choose(mut rooms: Vec<Target>, typed: Option<String>) -> Result<Target, Output> {
    let first = |is_it: &dyn Fn(&Target) -> bool| rooms.iter().position(is_it);
    let wanted = typed.as_deref().map(config::trim);
    let found = match wanted.map(|typed| address::room(typed).ok_or_else(|| identity::name_from(typed))) {
        Some(Ok(address)) => first(&|room| room.room_id == address || room.addresses.contains(&address)),
        Some(Err(name)) => first(&|room| name.is_some() && room.chat_name == name),
        None => first(&|room| room.main).or(first(&|room| room.owners_chat)).or((rooms.len() == 1).then_some(0)),
    };
    if let Some(at) = found {
        return Ok(rooms.swap_remove(at));
    }
    let list: String = rooms.iter().map(|room| format!("\n{}  {}", room.room_id, room.name)).collect();
    let mut said = match wanted {
        _ if rooms.is_empty() => {
            Output::error(Exit::NoSuchPeer, "The agent serves no room yet. Run dsh-parley doctor.")
        }
        Some(_) => Output::error(
            Exit::NoSuchPeer,
            format!("The agent serves no such room. Give one of these IDs, in single quotes:{list}"),
        ),
        None => Output::error(
            Exit::Usage,
            format!("The agent serves several rooms. Give one with --room, in single quotes:{list}"),
        ),
    };
    said.json["rooms"] = json!(rooms);
    Err(said)
}

fn read_file(path: &Path) -> Result<Vec<u8>, Output> {
    let (mut data, refuse) = (Vec::new(), |why: &dyn std::fmt::Display| {
        Output::error(Exit::Usage, format!("{} cannot be posted: {why}", path.display()))
    });
    let file = std::fs::File::open(path).map_err(|error| refuse(&error))?;
    file.take(u64::from(MAX_MEDIA_BYTES) + 1).read_to_end(&mut data).map_err(|error| refuse(&error))?;
    if data.len() > MAX_MEDIA_BYTES as usize { Err(refuse(&"it is larger than 10 MiB")) } else { Ok(data) }
}
