//! The status, put together from the parts when it is asked for.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use crate::backoff::Wait;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::{Rooms, ServedFrom};
use crate::bridge::status::codes::{Detail, State};
use crate::bridge::status::report::{Invitation, Readiness, RoomStatus, UnreadCount};
use crate::bridge::supervisor::Bridge;
use crate::ids::RoomKey;
use crate::journal::counter::{Counters, NO_ROOM};
use crate::journal::undecrypted::Reasons;
use crate::matrix::client::Link;
use crate::matrix::crypto::status::Unreadable;
use crate::matrix::room::state::Membership;
use crate::support::lock;

/// The most invitations that a status lists, and the most rooms past the limit.
const MAX_LISTED: usize = 200;
const MAX_MEMBERS: usize = 5;

impl Bridge {
    pub async fn readiness(&self) -> Readiness {
        self.until_configured().await;
        let (counters, reasons) = match self.context.open_journal() {
            Some(journal) => {
                journal.read(|tables| Ok((tables.counters()?, tables.unreadable()?))).await.unwrap_or_default()
            }
            None => Default::default(),
        };
        let (settings, connection) = (self.context.settings(), self.connection.borrow().clone());
        let mut readiness = Readiness {
            workspace_id: settings.workspace_id.clone(),
            session_id: self.main_chat().and_then(|chat| chat.session_id()).map(|id| id.0),
            remote: lock(&self.remote).clone(),
            counters: counters.values().copied().sum(),
            rooms: Some(Vec::new()),
            invitations: Some(Vec::new()),
            warnings: Some(settings.warnings.clone()),
            ignored: Some(self.context.ignored.newest_first()),
            browser_sign_in: lock(&self.setting_up).shown.clone(),
            ..Readiness::default()
        };
        if let Some(rooms) = connection.as_ref().and_then(|connection| connection.rooms.as_ref()) {
            describe_rooms(rooms, &counters, &reasons, &mut readiness);
            readiness.owners = Some(rooms.owner_statuses().await);
            readiness.recovery_key_unsaved = Some(rooms.account.recovery_keys.is_unsaved().await);
        } else if let Some(connection) = &connection {
            readiness.detail = connection.fault.get().or_else(|| self.main_chat()?.detail());
            readiness.wait_seconds = connection.fault.wait.seconds_left();
            readiness.remote.iter_mut().for_each(|remote| remote.detail = connection.fault.get().or(remote.detail));
        }
        readiness.detail = connection.and_then(|connection| connection.fault.get()).or(readiness.detail);
        readiness.state = readiness.detail.and_then(Detail::state).unwrap_or(readiness.state);
        readiness.wait_seconds.take_if(|_| readiness.detail != Some(Detail::RateLimited));
        let saved = lock(&self.saved);
        readiness.by_browser =
            Some(matches!(&saved.credentials, Some(Ok(credentials)) if credentials.browser_device.is_some()));
        let unset = match &saved.credentials {
            None => saved.invalid.as_ref().map(|_| (State::Failed, None)),
            _ if !settings.is_complete() => Some((State::MissingSettings, None)),
            Some(Err(detail)) => Some((State::Failed, Some(*detail))),
            Some(Ok(credentials)) => credentials.is_empty().then_some((State::MissingCredential, None)),
        };
        (readiness.state, readiness.detail) = unset.unwrap_or((readiness.state, readiness.detail));
        readiness.field = settings.missing().filter(|_| saved.credentials.is_some()).map(Into::into);
        if let Some(error) = &saved.invalid {
            (readiness.detail, readiness.field) = (Some(Detail::InvalidSettings), Some(error.key.clone()));
            readiness.suggestion = error.suggestion.clone();
            // With a room that works, the last good settings are in force.
            if readiness.state != State::Bound {
                readiness.state = State::Failed;
            }
        }
        readiness
    }

    /// With the title of each room's conversation, which may have to be asked of DSH.
    pub async fn readiness_with_titles(&self) -> Readiness {
        let mut readiness = self.readiness().await;
        for room in readiness.rooms.iter_mut().flatten() {
            if let Some(session_id) = &room.session_id {
                room.title = self.context.conversations.read_title(session_id, &self.context.sessions).await;
            }
        }
        readiness
    }
}

fn describe_rooms(rooms: &Rooms, counters: &HashMap<RoomKey, Counters>, reasons: &Reasons, readiness: &mut Readiness) {
    let (client, settings) = (&rooms.account.client, rooms.context.settings());
    let (served, over_limit, server, main_is_current) = {
        let table = rooms.table();
        let over_limit: Vec<_> = table.over_limit.iter().take(MAX_LISTED).cloned().collect();
        let current = table.main.as_ref().map(|(named, _)| named) == settings.main_room.as_ref();
        (table.served.values().cloned().collect::<Vec<_>>(), over_limit, table.server, current)
    };
    let mut statuses: Vec<_> = served.iter().map(|room| describe(room, counters, reasons)).collect();
    let refused = |id: &ruma::OwnedRoomId| RoomStatus {
        room_id: id.to_string(),
        state: State::Failed,
        detail: Some(Detail::TooManyRooms),
        ..RoomStatus::default()
    };
    statuses.extend(over_limit.iter().map(refused));
    statuses.sort_by(|a, b| (!a.main, &a.name, &a.room_id).cmp(&(!b.main, &b.name, &b.room_id)));
    if let Some(main) = statuses.first().filter(|room| room.main && main_is_current).cloned() {
        (readiness.state, readiness.detail, readiness.encrypted) = (main.state, main.detail, main.encrypted);
        (readiness.room_id, readiness.replacement_room_id) = (Some(main.room_id), main.replacement_room_id);
        readiness.workspace_id = main.workspace_id;
        readiness.counters = [main.counters, counters.get(&NO_ROOM).copied().unwrap_or_default()].into_iter().sum();
    } else if let Link::Down(error) = client.link() {
        readiness.detail = Some((&error).into());
    } else if settings.main_room.is_none() && client.link().is_up() && client.knows_all_rooms() {
        let ready = settings.owners.is_empty()
            || (server != ServedFrom::Unknown && (client.has_published_keys() || client.has_foreign_keys()));
        readiness.state = if ready { State::Bound } else { State::Connecting };
    }
    let elsewhere = (server == ServedFrom::Elsewhere).then_some(Detail::ServedElsewhere);
    readiness.detail = readiness.detail.or(rooms.start_fault.get()).or(rooms.fault.get()).or(elsewhere);
    readiness.wait_seconds = [&client.wait, &rooms.start_fault.wait].into_iter().find_map(Wait::seconds_left);
    (readiness.device, readiness.unverified, readiness.rooms) =
        (Some(client.device()), client.unverified(), Some(statuses));
    (readiness.user_id, readiness.verifications) = (Some(client.user_id().to_string()), Some(client.verifications()));
    let mut invited = client.rooms();
    invited.retain(|room| room.membership() == Membership::Invited && !rooms.table().moving.contains(&room.id));
    invited.sort_by(|a, b| a.id.cmp(&b.id));
    let invitations =
        invited.iter().take(MAX_LISTED).map(|room| Invitation::new(room.id.as_str(), room.state().invitation.clone()));
    readiness.invitations = Some(invitations.collect());
}

fn describe(room: &ServedRoom, counters: &HashMap<RoomKey, Counters>, reasons: &Reasons) -> RoomStatus {
    let (open, policy, chat) = (&room.open, room.policy(), &room.own_chat);
    let (workspace_id, session_id, main) = (chat.workspace_id(&policy), chat.session_id(), policy.role().main);
    let chats = room.chats();
    let blocked = open.obstacle().filter(|_| open.is_ready() || matches!(open.client().link(), Link::Down(_)));
    let full = open.backlogged.load(Ordering::Relaxed).then_some(Detail::BacklogFull);
    let counted = reasons.get(&open.key).into_iter().flatten();
    let unreadable: Vec<_> = counted
        .filter_map(|(reason, count)| Some(UnreadCount { reason: Unreadable::named(reason)?, count: *count }))
        .collect();
    let is_shunned = unreadable.iter().any(|it| it.reason == Unreadable::Unverified) && !open.client().device().signed;
    let detail = (blocked.or(open.fault.get()))
        .or_else(|| chats.iter().find_map(|chat| chat.detail()))
        .or(workspace_id.is_none().then_some(Detail::NoWorkspace))
        .or(full)
        .or(is_shunned.then_some(Detail::KeysWithheld))
        .or(room.over_limit.load(Ordering::Relaxed).then_some(Detail::TooManyChats));
    let has_chosen = {
        let memory = chat.memory();
        memory.chosen_in == workspace_id
            && memory.settings.is_some()
            && (memory.registered.is_some() || session_id.is_none() || memory.stored.state.pinned)
    };
    let state = match session_id {
        _ if !open.is_ready() || (policy.takes_conversation && !has_chosen) => State::Connecting,
        None if policy.takes_conversation => State::Unbound,
        _ => State::Bound,
    };
    let facts = open.room.state();
    let others = facts.roster.members(false).filter(|member| *member != room.me().as_str());
    let mut members: Vec<String> = others.take(MAX_MEMBERS).map(|member| facts.roster.label(member)).collect();
    members.sort();
    RoomStatus {
        room_id: open.room.id.to_string(),
        name: facts.name(room.me()),
        main,
        private: policy.private,
        unconfirmed: !policy.unconfirmed.is_empty(),
        encrypted: (facts.membership != Membership::Unknown).then_some(facts.encryption.is_some()),
        member_count: facts.roster.members(false).count() as u32,
        state: detail.and_then(Detail::state).unwrap_or(state),
        detail,
        members,
        title: None,
        workspace_id,
        session_id: session_id.map(|id| id.0),
        replacement_room_id: facts
            .tombstone
            .as_ref()
            .and_then(|tombstone| Some(tombstone.successor.as_ref()?.to_string())),
        threads: chats.iter().filter(|chat| chat.thread.is_some() && chat.memory().stored.session_id.is_some()).count()
            as u32,
        unreadable,
        counters: counters.get(&open.key).copied().unwrap_or_default(),
    }
}
