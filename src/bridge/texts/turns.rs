//! What became of a request.

use crate::bridge::status::codes::Detail;

pub const REMOVED: &str = "That message was removed from the queue in DSH, and gets no answer.";
pub const REFUSED: &str = "DSH would not take that message. Its terminal shows why; then send it again.";
pub const UNKNOWN: &str = "DSH cannot say how the agent's turn ended. Look at the conversation in DSH, or ask again.";
pub const WHOLE_ANSWER: &str = "The whole answer";
pub const INTERRUPTED: &str = "DSH was restarted before the agent had finished. Ask it to go on.";
pub const STOPPED: &str = "Stopped before the agent had finished. Write again to go on.";
pub const NO_TEXT: &str = "The agent ended its turn without an answer. Ask it again.";
pub const CUT_OFF: &str = "\n\n(Cut off at the model's length limit. Ask it to go on.)";
pub const ANSWERED_BEFORE: &str = "Some requests here have answers that this DSH has no record of, as after a restore from a backup. They are not run again, and the agent does not remember them.";

/// Why a request has no conversation to go to. `is_new` is for one that DSH was to create.
pub fn waits(cause: Option<Detail>, is_new: bool) -> String {
    let why = match cause {
        None => "This room has no conversation yet. Write to one in its workspace in DSH, or as an owner send !new.",
        Some(Detail::NoWorkspace) => {
            "This room has no workspace. Choose one on the Parley card in DSH, or as an owner send !use and its name."
        }
        Some(Detail::WorkspaceNotFound) => {
            "This room's workspace no longer exists. Choose another on the Parley card in DSH, or as an owner send !use and its name."
        }
        Some(Detail::ConversationNotCreated) if is_new => {
            "DSH did not create a conversation for this room. Check its preset and permissions in the Parley settings."
        }
        Some(Detail::ConversationNotCreated) => {
            "DSH did not apply this room's permissions. Check them in the Parley settings."
        }
        Some(_) => "The conversation cannot take messages now. The Parley card in DSH shows why.",
    };
    format!("{why} Your message waits.")
}

pub fn missed(count: usize) -> String {
    match count {
        1 => "DSH was away for too long after this request, so it was not run. Send it again if you still want it."
            .into(),
        _ => format!(
            "DSH was away for too long after the {count} requests up to this one, so they were not run. Send again what you still want."
        ),
    }
}

pub fn not_posted(went_to_owner: bool) -> String {
    let place = if went_to_owner { "in an owner's direct chat" } else { "in DSH" };
    format!("The agent's answer is not posted, because this room may no longer hear that conversation. It is {place}.")
}

pub fn from_room(name: &str) -> String {
    format!("From an earlier conversation of `{}`:", name.replace('`', "'"))
}
