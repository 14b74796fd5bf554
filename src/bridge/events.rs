//! What the bridge makes of DSH's events. It is called on the JavaScript thread, so it only takes note.

use std::sync::Arc;

use super::conversation::permissions;
use super::decisions::approvals;
use super::desk;
use super::served::chats::Chat;
use super::served::room::ServedRoom;
use super::supervisor::Bridge;
use super::work::{notices, usage};
use crate::dsh::conversations::Observer;
use crate::dsh::gate::NO_APPROVALS;
use crate::dsh::host::{Happening, SessionEvent};
use crate::rights::{Asker, Rights};

impl Bridge {
    /// The chat that was asked, if its room is given notices.
    fn to_tell(&self, asker: &Asker) -> Option<(Arc<ServedRoom>, Arc<Chat>)> {
        self.served(self.context.chats.of_asker(asker)).filter(|(room, _)| room.policy().gives_notices)
    }
}

impl Observer for Bridge {
    fn observe(&self, event: &SessionEvent, woke: bool) {
        self.context.main.observe(event);
        desk::noting::observe(&self.context, event);
        if matches!(event.kind, Happening::Usage | Happening::Step | Happening::ToolCall)
            && let Some(chat) = usage::chat_of(&self.context, &event.session_id)
        {
            usage::note(&self.context, chat, event);
            let capped = self.served(self.context.chats.get(chat)).filter(|it| it.0.policy().daily_tokens.is_some());
            capped.inspect(|(room, _)| room.spending.notify_one());
        }
        let is_refusal = event.kind == Happening::ToolResult
            && event.detail.as_ref().is_some_and(|result| result.ends_with(NO_APPROVALS));
        if !(woke || is_refusal || matches!(event.kind, Happening::Step | Happening::Compacted)) {
            return;
        }
        let Some((room, chat)) = &self.served(self.context.chats.of_session(&event.session_id)) else { return };
        match event.kind {
            Happening::Step => notices::tell_of_reports_elsewhere(room, chat),
            Happening::Compacted => notices::tell_of_compaction(room, chat),
            Happening::ToolResult => approvals::tell_of_refusal(room, chat),
            _ => permissions::follow_permissions(room, chat),
        }
    }

    fn work_changed(&self, session_id: &str) {
        self.context.note_work(session_id);
    }

    fn rights_of(&self, asker: &Asker) -> Option<Rights> {
        let owners = self.context.settings().owners.clone();
        match self.served(self.context.chats.of_asker(asker)) {
            _ if asker.user_id.is_empty() => None,
            Some((room, _)) => Some(room.policy().rights_of(&asker.user_id, true)),
            None => (asker.owner && !owners.is_empty() && !owners.contains(&asker.user_id)).then_some(Rights::Ask),
        }
    }

    fn mail_held(&self, asker: &Asker, name: &str) {
        self.to_tell(asker).inspect(|(room, chat)| notices::tell_of_held_mail(room, chat, asker, name));
    }

    fn room_of(&self, session_id: &str) -> Option<String> {
        self.served(self.context.chats.of_session(session_id)).map(|(room, _)| room.name())
    }

    fn peer_waits(&self, asker: &Asker, name: &str, cwd: &str) {
        self.to_tell(asker).inspect(|(room, chat)| notices::tell_of_waiting_peer(room, chat, asker, name, cwd));
    }
}
