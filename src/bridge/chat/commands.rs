//! The commands that act at once.

use super::command::{HELP, Immediate};
use super::envelope;
use super::in_room::InRoom;
use crate::bridge::config::room::Reply;
use crate::dsh::handoff::{self, Handoff, Parcel};
use crate::dsh::host::{Entry, Source};
use crate::journal::record::{Kind, Record, Waiting};
use crate::support::now;
use crate::text;

impl InRoom {
    /// `record` is the message that gave the command.
    pub async fn obey_now(self, command: Immediate, record: Record) {
        let busy = self.handoff().filter(Handoff::is_busy);
        let text = match (command, busy) {
            (Immediate::Status, _) => self.status().await,
            (Immediate::Help, _) => {
                HELP[..if self.room.settings().owners.contains(&record.sender) { HELP.len() } else { 4 }].join("\n")
            }
            (Immediate::Stop | Immediate::Steer(_), None) => "No turn is running.".to_owned(),
            (Immediate::Stop, Some(handoff)) => {
                let has_outcome = self.running_turn().is_some() && self.room.settings().reply != Reply::Tools;
                let stopped = self.room.context.host.stop_turn.call(handoff.session_id().to_string()).await;
                // The turn's own outcome says so.
                if stopped.is_ok() && has_outcome {
                    return;
                }
                if stopped.is_ok() { "Stopped." } else { "DSH did not stop the turn." }.to_owned()
            }
            (Immediate::Steer(words), Some(handoff)) => {
                let trigger =
                    Waiting { position: 0, kind: Kind::Trigger, record: Record { text: words, ..record.clone() } };
                let parcel = Parcel {
                    id: handoff::new_id(),
                    text: envelope::compose((&*self.room.settings()).into(), None, &[trigger], &[], 0),
                    source: Source::User,
                };
                let taken = handoff.slip_in(&parcel, Entry::Steer).await;
                if taken.is_some() { "The agent reads that at its next step." } else { "DSH did not take that." }
                    .to_owned()
            }
        };
        self.tell(&text, Some(&record.event_id), record.thread.as_deref()).await;
    }

    /// It names the tool and never its arguments.
    async fn status(&self) -> String {
        let (key, id) = (self.room.open.key, self.chat.id);
        let waiting = self.room.open.journal().read(move |tables| tables.waiting_in(key, id)).await.unwrap_or_default();
        let handoff = self.handoff();
        let turn = handoff.as_ref().and_then(|handoff| handoff.turn(Clone::clone)).unwrap_or_default();
        let doing = match (&handoff, &turn.tool) {
            (None, _) if self.is_main() => {
                "This room has no conversation yet. Write to one in its workspace in DSH.".to_owned()
            }
            _ if !handoff.as_ref().is_some_and(Handoff::is_busy) => "The agent is idle.".to_owned(),
            _ if turn.awaits_person() => "The agent is waiting for an approval or an answer.".to_owned(),
            (_, Some((tool, _))) => format!("The agent is running the tool {}.", text::line(tool, 100)),
            (_, None) => "The agent is thinking.".to_owned(),
        };
        let since = turn.started.map(|started| format!(" The turn began {} s ago.", (now() - started) / 1000));
        let queue = (waiting > 0).then(|| format!(" Messages that wait for it: {waiting}."));
        [Some(doing), since, queue].into_iter().flatten().collect()
    }
}
