//! The commands that act at once.

use super::answered::Answered;
use super::command::{FOR_APPROVERS, FOR_GUESTS, HELP, Immediate};
use super::in_room::InRoom;
use super::stopping::stop_all;
use crate::bridge::config::room::Reply;
use crate::bridge::rooms::state::Rooms;
use crate::dsh::handoff::Handoff;
use crate::journal::record::Record;

impl InRoom {
    /// `record` is the message that gave the command.
    pub async fn obey_now(self, rooms: &Rooms, command: Immediate, record: Record) {
        let (settings, busy) = (self.room.settings(), self.handoff().filter(Handoff::is_busy));
        let (is_owner, is_approver) = (settings.owners.contains(&record.sender), settings.is_approver(&record.sender));
        // Another's turn may have begun since the command was read.
        let may_stop = is_owner
            || (is_approver && record.rights.is_full())
            || self.running_turn().is_some_and(|asker| asker.user_id == record.sender);
        let text = match (command, busy.filter(|_| may_stop)) {
            (Immediate::Status, _) => self.status(rooms).await,
            (Immediate::Peers, _) => self.list_peers().await,
            (Immediate::Help, _) => HELP[..if is_owner {
                HELP.len()
            } else if is_approver {
                FOR_APPROVERS
            } else {
                FOR_GUESTS
            }]
                .join("\n"),
            (Immediate::StopAll, _) if is_owner && self.is_private() => stop_all(rooms).await,
            (Immediate::StopAll, _) => {
                "That works only for an owner, in a room where every other member is one. Nothing was stopped.".into()
            }
            (Immediate::StopWorker(name), _) => self.stop_worker(&name).await,
            (Immediate::Stop | Immediate::Steer(_), None) => "No turn is running.".to_owned(),
            (Immediate::Stop, Some(handoff)) => {
                let has_outcome = self.running_turn().is_some() && settings.reply != Reply::Tools;
                let stopped = self.room.context.host.stop_turn.call(handoff.session_id().to_string()).await;
                // The turn's own outcome says so.
                if stopped.is_ok() && has_outcome {
                    return;
                }
                if stopped.is_ok() { "Stopped." } else { "DSH did not stop the turn." }.to_owned()
            }
            (Immediate::Steer(text), Some(handoff)) => {
                let taken = self.steer(&handoff, Record { text, ..record.clone() }).await;
                if taken { "The agent reads that at its next step." } else { "DSH did not take that." }.to_owned()
            }
        };
        let mut notice = self.notice(&text, Some(&record.event_id), record.thread.as_deref());
        Answered { also: vec![record.event_id], ..Answered::default() }.mark(&mut notice.content);
        self.send_notice(notice).await;
    }
}
