//! Requests that DSH has missed for longer than `catchUpHours`. They are not run, and the room is told so once.

use super::answered::Answered;
use super::in_room::InRoom;
use crate::bridge::error::Result;
use crate::bridge::room::served::MAX_WAITING;
use crate::journal::record::Waiting;

impl InRoom {
    /// Turns the expired requests that are next, and in one thread, into background.
    pub async fn pass_over_missed(&self) -> Result<()> {
        let (key, id) = (self.room.open.key, self.chat.id);
        let mut missed = self.room.open.journal().read(move |tables| tables.next_waiting(key, id, MAX_WAITING)).await?;
        let thread = missed.first().and_then(|first| first.record.thread.clone());
        let is_alike = |next: &&Waiting| next.record.expired && next.record.thread == thread;
        missed.truncate(missed.iter().take_while(is_alike).count());
        let Some(Waiting { position, record, .. }) = missed.last().cloned() else { return Ok(()) };
        let text = match missed.len() {
            1 => "DSH was away for too long after this request, so it was not run. Send it again if you still want it."
                .to_owned(),
            count => format!(
                "DSH was away for too long after the {count} requests up to this one, so they were not run. Send again what you still want."
            ),
        };
        let mut notice = self.notice(&text, Some(&record.event_id), thread.as_deref());
        let newest = missed.iter().rev().take(super::answered::MAX_ALSO).map(|next| next.record.event_id.clone());
        Answered { also: newest.collect(), ..Answered::default() }.mark(&mut notice.content);
        let notices = Vec::from_iter(self.room.settings().explains().then_some(notice));
        self.commit_and_post(notices, move |tables| tables.demote_through(id, position)).await?;
        self.room.count_waiting().await
    }
}
