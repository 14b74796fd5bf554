//! News of work that goes on after its turn.

use crate::rights::Kind;

pub const REPORTED_ELSEWHERE: &str =
    "The background work for this has reported back, while the agent was busy with something else. Ask for the result.";

pub fn ended_by_restart(kind: Kind) -> &'static str {
    match kind {
        Kind::Goal => "DSH was restarted, which has halted the goal for this. Ask the agent to resume it.",
        Kind::Job => "DSH was restarted, which has ended the background job for this. Ask the agent to start it again.",
        _ => "DSH was restarted before a helper had finished its work for this. Ask the agent to go on.",
    }
}

pub fn mail_held(name: &str) -> String {
    format!(
        "The agents have written to each other many times with no word from a person, so mail to {name} is held. \
         It goes on once a person writes to that conversation, or asks another to write to it."
    )
}

pub fn peer_waits(name: &str, machine: Option<String>, folder: Option<String>) -> String {
    let place = machine.map_or("in another DSH on this machine".to_owned(), |machine| format!("in DSH on {machine}"));
    let folder = folder.map(|folder| format!(", in {folder}")).unwrap_or_default();
    format!("The worker {name} waits for an approval or an answer {place}{folder}.")
}
