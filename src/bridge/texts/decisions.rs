//! Approvals, questions and the confirmation of a room.

pub const IN_DSH: &str = "This waits for an approval or an answer that cannot be shown here. It is in DSH.";
pub const NO_APPROVALS: &str = "That needs an approval, because a guest asked for it. This conversation's approval policy is never, so it was refused. An owner can ask for it.";
pub const UNKNOWN_ARGUMENTS: &str = "Its arguments are not known here.";
pub const NOT_POSTED: &str = "Not all of it could be posted here.";
pub const ONLY_IN_DSH: &str = "It can be answered only in DSH.";
pub const CLOSED: &str = "That request is no longer open.";
pub const NEEDS_CODE: &str = "In an encrypted room an answer must be a message that starts with the request's code.";
pub const NOT_YOURS: &str = "Only an owner or an approver can answer that. The request is still open.";
pub const TOO_EARLY: &str = "That did not count, since not all of the request is here yet.";
pub const ONE_CALL: &str = "That can be allowed for one call only. The request is still open.";
pub const EXPIRED: &str = "Nobody answered within ten minutes.";
pub const ASKED_IN_PRIVATE: &str = "This waits for an owner, who has been asked in private.";
pub const APPROVED_IN_DSH: &str = "Approved in DSH.";
pub const REJECTED_IN_DSH: &str = "Rejected in DSH.";
pub const ANSWERED_IN_DSH: &str = "Answered in DSH.";
pub const WITHDRAWN: &str = "The request was withdrawn.";
pub const NOT_YES_OR_NO: &str = "That is neither yes nor no. The request is still open.";
pub const ONE_LINE_EACH: &str = "Give one line for each question. The request is still open.";
pub const ONE_NUMBER: &str = "That question takes one number. The request is still open.";
pub const NO_SUCH_NUMBER: &str = "There is no such number. The request is still open.";
pub const REASON: &str = "Reason:";
pub const SEVERAL_NUMBERS: &str = "(Several numbers may be given.)";
pub const ROOM_LEFT: &str = "The agent leaves that room. If you did not make it, change your password and sign out the sessions that you do not know.";
pub const ROOM_CONFIRMED: &str = "Confirmed. You are an owner in that room from your next message on.";
pub const NOT_STORED: &str = "That could not be stored. Run dsh-parley doctor, and then send it again.";

pub fn approval_needed(tool: &str, worker: Option<String>) -> String {
    let by = worker.map(|name| format!(", by the worker {name}")).unwrap_or_default();
    format!("Approval needed for the tool {tool}{by}")
}

pub fn asks(worker: Option<String>) -> String {
    worker.map_or("The agent asks:".to_owned(), |name| format!("The worker {name} asks:"))
}

pub fn for_guest(user_id: &str, label: &str) -> String {
    format!("Asked for by the guest {user_id} ({label}). It expires in ten minutes.")
}

pub fn all_in_file(name: &str) -> String {
    format!("This is too long for one message. All of it is in the file {name} above.")
}

pub fn more_in_file(count: usize) -> String {
    format!("({count} more characters are in the file.)")
}

pub fn how_to_answer(code: Option<&str>, questions: usize) -> String {
    let each = if questions > 1 { "one line for each question: " } else { "" };
    let opening = code.map_or_else(|| "reply to this message with".to_owned(), |code| format!("send {code} and then"));
    format!("To answer, {opening} {each}a number, or your own words.")
}

pub fn how_to_approve(code: Option<&str>, may_last: bool) -> String {
    let how = code.map_or_else(
        || "React ✅ or ❌, or reply yes or no.".to_owned(),
        |code| format!(r#"To answer, send "{code} yes" or "{code} no"."#),
    );
    let lasting = if may_last { r#" "always" in place of yes allows this tool for the rest of the turn."# } else { "" };
    format!("{how} A reason may follow no.{lasting}")
}

pub fn names_no_request(how: &str) -> String {
    format!("That did not count, since it names no open request. {how}")
}

pub fn approved_by(name: &str, is_lasting: bool) -> String {
    format!("Approved by {name}{}.", if is_lasting { ", for the rest of this turn" } else { "" })
}

pub fn rejected_by(name: &str) -> String {
    format!("Rejected by {name}.")
}

pub fn answered_by(name: &str) -> String {
    format!("Answered by {name}.")
}

pub fn is_room_yours(name: &str, code: &str) -> String {
    format!(
        "Is the unencrypted room “{name}” yours? Your password alone could have made it, so you count as a guest there. \
         If it is, send \"{code} yes\". If not, send \"{code} no\" and the agent leaves it."
    )
}
