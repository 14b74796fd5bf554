//! What a tool call may do in a turn that a guest has asked for.

use napi_derive::napi;

use crate::rights::{Asker, Rights};

pub const SEND_TOOL: &str = "matrix_send_message";
/// These reach nothing but the calling conversation's own room.
pub const TALK_TOOLS: [&str; 4] = [SEND_TOOL, "matrix_react", "matrix_read_recent_messages", "matrix_list_members"];
pub const QUESTION_TOOL: &str = "ask_user_question";
pub const PLAN_TOOL: &str = "exit_plan_mode";
pub const ASK_REASON: &str = "A guest asked for this.";
pub const NO_APPROVALS: &str =
    "A guest asked for this, so it needs an approval, and this conversation's approval policy is never.";
const TALK_ONLY: &str = "A guest asked for this, and guests may only talk here. Answer without this tool.";
const STOPPED: &str = "An owner has stopped this work. Do not go on with it.";

#[napi(object, object_to_js = false)]
pub struct GatedCall {
    pub session_id: String,
    pub tool: String,
    /// The argument of that name, if it is text.
    pub to: Option<String>,
}

#[napi(object, object_from_js = false)]
#[derive(Debug, PartialEq)]
pub struct Restriction {
    /// If set, DSH is to ask for an approval with this reason.
    pub ask: Option<String>,
    /// What the model is told if there is no asking.
    pub refusal: String,
}

/// `senders` are the addresses of the peer whose mail opened the turn.
pub fn restriction(call: &GatedCall, asker: &Asker, senders: &[String], stopped: bool) -> Option<Restriction> {
    let refuse = |text: &str| Some(Restriction { ask: None, refusal: text.to_owned() });
    let tool = call.tool.as_str();
    // In another room's conversation, the same tools would read or write that room.
    let talks = TALK_TOOLS.contains(&tool) && asker.session_id.as_str() == call.session_id;
    let answers = tool == "send_message" && call.to.as_ref().is_some_and(|to| senders.contains(to));
    match asker.rights {
        _ if stopped => refuse(STOPPED),
        _ if talks || answers => None,
        Rights::Full => None,
        Rights::Ask if tool == QUESTION_TOOL => None,
        Rights::Ask => Some(Restriction { ask: Some(ASK_REASON.into()), refusal: NO_APPROVALS.into() }),
        Rights::Talk => refuse(TALK_ONLY),
    }
}

#[cfg(test)]
#[test]
fn a_guest_talks_freely_in_their_own_room_and_nowhere_else() {
    use Rights::*;
    for (rights, session_id, tool, to, expected) in [
        (Talk, "room", "matrix_read_recent_messages", None, "runs"),
        (Ask, "other", "matrix_read_recent_messages", None, "asks"),
        (Ask, "room", "matrix_send_file", None, "asks"),
        (Ask, "room", "list_agents", None, "asks"),
        (Ask, "other", "send_message", Some("sender"), "runs"),
        (Ask, "other", "send_message", Some("third"), "asks"),
        (Talk, "room", "ask_user_question", None, "is refused"),
        (Full, "other", "bash", None, "runs"),
    ] {
        let call = GatedCall { session_id: session_id.into(), tool: tool.into(), to: to.map(Into::into) };
        let asker = Asker { session_id: "room".into(), ..Asker::unknown(rights) };
        let found = restriction(&call, &asker, &["sender".into()], false);
        assert_eq!(found.map_or("runs", |it| if it.ask.is_some() { "asks" } else { "is refused" }), expected, "{tool}");
    }
}
