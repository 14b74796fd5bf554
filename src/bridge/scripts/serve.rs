//! Answers the command line for as long as the row runs.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::folder::{Folder, Request, SET_ASIDE};
use super::post::{self, Taken, Uploads};
use super::rooms;
use crate::backoff::Backoff;
use crate::bridge::policy::settings::Settings;
use crate::bridge::supervisor::Bridge;
use crate::files::{self, ReadError};
use crate::private;
use crate::support::{HOUR, lock};
use crate::watcher::Watcher;

/// For a system that does not report new files, and for posts whose room is not ready.
const POLL: Duration = Duration::from_secs(2);
/// Rooms change in bursts.
const SETTLE: Duration = Duration::from_millis(500);

impl Bridge {
    pub async fn serve_scripts(&self) {
        let (folder, mut configured) = (Folder::within(&self.context.directory), self.configured.subscribe());
        // A row with nothing set writes nothing.
        while !(self.has_settings() || folder.requests().exists()) {
            let _ = configured.changed().await;
            self.until_configured().await;
        }
        let mut backoff = Backoff::up_to(15);
        let _lock = loop {
            match folder.create().and_then(|()| private::try_lock(&folder.lock())) {
                Ok(Some(held)) => break held,
                _ => backoff.pause().await,
            }
        };
        let (watcher, wake, posts) = (Watcher::start(), Arc::new(Notify::new()), Notify::new());
        watcher.watch(&folder.requests(), &wake);
        let answer = async {
            loop {
                self.answer_requests(&folder, &posts).await;
                while timeout(POLL, wake.notified()).await.is_err() {
                    watcher.poll();
                }
            }
        };
        tokio::join!(answer, self.take_posts(&folder, &posts), self.keep_room_list());
    }

    fn has_settings(&self) -> bool {
        let Settings { account, main_room, owners, warnings, .. } = &*self.context.settings();
        account.is_some()
            || main_room.is_some()
            || !owners.is_empty()
            || !warnings.is_empty()
            || lock(&self.saved).invalid.is_some()
    }

    async fn answer_requests(&self, folder: &Folder, posts: &Notify) {
        for id in folder.waiting() {
            match files::read(&folder.request(&id, "json")) {
                Ok(Request { post: Some(_), .. }) => posts.notify_one(),
                Ok(Request { post: None, .. }) => {
                    if let Some(rooms) = self.rooms() {
                        let _ = timeout(POLL, rooms::write_down(&rooms)).await;
                    }
                    folder.reply(&id, &self.readiness_with_titles().await);
                    let _ = fs::remove_file(folder.request(&id, "json"));
                }
                Err(ReadError::Invalid(_)) => {
                    drop(fs::rename(folder.request(&id, "json"), folder.request(&id, SET_ASIDE)))
                }
                Err(_) => {}
            }
        }
        // Those that no command has waited for.
        let answers = files::names(&folder.answers()).map(|name| folder.answers().join(name));
        answers.filter(|path| files::age(path) > Some(HOUR)).for_each(|path| drop(fs::remove_file(path)));
    }

    /// In order within each room. A room that is not ready holds up no other.
    async fn take_posts(&self, folder: &Folder, posts: &Notify) {
        let mut unfinished = HashMap::<String, Uploads>::new();
        loop {
            let (mut held_up, mut before) = (HashSet::new(), std::mem::take(&mut unfinished));
            for id in folder.waiting() {
                let Ok(Request { post: Some(post), .. }) = files::read(&folder.request(&id, "json")) else { continue };
                let (room_id, mut uploads) = (post.room_id.clone(), before.remove(&id).unwrap_or_default());
                let taken = match self.rooms().filter(|_| !held_up.contains(&room_id)) {
                    Some(rooms) => post::take(&rooms, &id, post, &mut uploads).await.unwrap_or(Taken::Nothing),
                    None => Taken::Nothing,
                };
                held_up.extend(matches!(taken, Taken::Nothing).then_some(room_id));
                unfinished.extend((!matches!(taken, Taken::Whole)).then_some((id, uploads)));
            }
            if unfinished.is_empty() { posts.notified().await } else { drop(timeout(POLL, posts.notified()).await) }
        }
    }

    async fn keep_room_list(&self) {
        let mut connections = self.connection.subscribe();
        loop {
            let follow = async {
                let Some(rooms) = self.rooms() else { return std::future::pending().await };
                let mut arranged = rooms.arranged.subscribe();
                loop {
                    sleep(SETTLE).await;
                    arranged.mark_unchanged();
                    rooms::write_down(&rooms).await;
                    let _ = arranged.changed().await;
                }
            };
            tokio::select! {
                () = follow => {}
                _ = connections.changed() => {}
            }
        }
    }
}
