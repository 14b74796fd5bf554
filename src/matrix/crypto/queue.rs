//! Requests about users that our homeserver may have to pass on to theirs. They are made in the background, one
//! server's users at a time, so that only those who need these users wait, and not for long.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use ruma::{OwnedUserId, ServerName, UserId};
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::backoff::Backoff;
use crate::matrix::error::MatrixError;

/// How long after a user was first asked for anything waits for them.
const PATIENCE: Duration = Duration::from_secs(6);
/// Rooms ask in bursts.
const GATHER: Duration = Duration::from_millis(10);
const MAX_BATCH: usize = 250;
/// Up to this many users of our own server are asked for one by one, if together they fail or take this long.
const MAX_ASKED_ALONE: usize = 20;
const SPLIT_AFTER: Duration = Duration::from_secs(3);
/// Requests about other servers at a time. Synapse runs ten of a device's queries at once, so retries must leave room.
const FIRST_TRIES: usize = 16;
const RETRIES: usize = 4;

/// Makes the request for users of one server, and gives those for whom it has failed.
pub type Work<'a> = dyn Fn(Vec<OwnedUserId>) -> BoxFuture<'a, Result<Vec<OwnedUserId>, MatrixError>> + Sync + 'a;

struct Entry {
    /// Asked for since the last request began.
    due: bool,
    in_batch: bool,
    awaited_until: Instant,
}

/// The users for whom a request has yet to succeed.
#[derive(Default)]
pub struct Queue(watch::Sender<HashMap<OwnedUserId, Entry>>);

struct Runner<'r, 'a> {
    queue: &'r Queue,
    home: &'r ServerName,
    work: &'r Work<'a>,
    on_success: &'r (dyn Fn() + Sync),
    first_tries: Semaphore,
    retries: Semaphore,
}

impl Queue {
    pub fn ask(&self, users: impl IntoIterator<Item = OwnedUserId>) {
        let new = || Entry { due: true, in_batch: false, awaited_until: Instant::now() + PATIENCE };
        self.0.send_if_modified(|all| {
            let mut any = false;
            for user_id in users {
                (all.entry(user_id).or_insert_with(new).due, any) = (true, true);
            }
            any
        });
    }

    pub fn has(&self, user_id: &UserId) -> bool {
        self.0.borrow().contains_key(user_id)
    }

    /// Whether the user's request has failed, or has taken so long that nothing waits for it any more.
    pub fn is_late(&self, user_id: &UserId) -> bool {
        self.0.borrow().get(user_id).is_some_and(|entry| entry.awaited_until <= Instant::now())
    }

    /// Until each user's request has succeeded or is late.
    pub async fn wait(&self, users: &[OwnedUserId]) {
        let mut changes = self.0.subscribe();
        loop {
            let until = {
                let all = changes.borrow_and_update();
                users.iter().filter_map(|user_id| Some(all.get(user_id)?.awaited_until)).max()
            };
            let Some(until) = until.filter(|until| *until > Instant::now()) else { return };
            let _ = timeout_at(until, changes.changed()).await;
        }
    }

    pub async fn run(&self, home: &ServerName, work: &Work<'_>, on_success: &(dyn Fn() + Sync)) {
        let (first_tries, retries) = (Semaphore::new(FIRST_TRIES), Semaphore::new(RETRIES));
        let runner = Runner { queue: self, home, work, on_success, first_tries, retries };
        // The batches of an earlier run have ended with it.
        self.0.send_modify(|all| all.values_mut().for_each(|entry| entry.in_batch = false));
        let mut running = FuturesUnordered::new();
        let next_batches = || async {
            let _ = self.0.subscribe().wait_for(|all| all.values().any(|entry| !entry.in_batch)).await;
            sleep(GATHER).await;
            self.take_batches()
        };
        loop {
            let batches = tokio::select! {
                batches = next_batches() => batches,
                Some(batches) = running.next() => batches,
            };
            for users in batches {
                running.push(runner.serve(users));
            }
        }
    }

    fn take_batches(&self) -> Vec<Vec<OwnedUserId>> {
        let mut by_server = HashMap::<_, Vec<_>>::new();
        self.0.send_if_modified(|all| {
            for (user_id, entry) in all.iter_mut().filter(|(_, entry)| !entry.in_batch) {
                entry.in_batch = true;
                by_server.entry(user_id.server_name().to_owned()).or_default().push(user_id.clone());
            }
            false
        });
        by_server.values().flat_map(|users| users.chunks(MAX_BATCH)).map(<[_]>::to_vec).collect()
    }

    fn begin(&self, users: &[OwnedUserId]) {
        self.0.send_if_modified(|all| {
            for user_id in users {
                all.get_mut(user_id).into_iter().for_each(|entry| entry.due = false);
            }
            false
        });
    }

    /// Leaves in `users` those who have failed, or were asked for again meanwhile.
    fn end(&self, users: &mut Vec<OwnedUserId>, failed: &[OwnedUserId]) {
        self.0.send_modify(|all| {
            let now = Instant::now();
            // The batches of a large room take turns, which is no reason to give up on the later ones.
            if users.len() == MAX_BATCH && failed.is_empty() {
                let awaited = all.values_mut().filter(|entry| entry.awaited_until > now);
                awaited.for_each(|entry| entry.awaited_until = now + PATIENCE);
            }
            users.retain(|user_id| {
                match all.get_mut(user_id) {
                    Some(entry) if failed.contains(user_id) => entry.awaited_until = now,
                    Some(entry) if entry.due => {}
                    _ => drop(all.remove(user_id)),
                }
                all.contains_key(user_id)
            });
        });
    }
}

impl Runner<'_, '_> {
    /// Repeats a batch until it has succeeded, or gives the batches that take its place.
    async fn serve(&self, mut users: Vec<OwnedUserId>) -> Vec<Vec<OwnedUserId>> {
        let (mut backoff, mut places) = (Backoff::up_to(60), &self.first_tries);
        while let Some(is_home) = users.first().map(|user_id| user_id.server_name() == self.home) {
            let place = if is_home { None } else { places.acquire().await.ok() };
            self.queue.begin(&users);
            let attempt = (self.work)(users.clone());
            let result = if is_home && (2..=MAX_ASKED_ALONE).contains(&users.len()) {
                match timeout(SPLIT_AFTER, attempt).await {
                    Ok(result @ (Ok(_) | Err(MatrixError::RateLimited(_)))) => result,
                    _ => return users.into_iter().map(|user_id| vec![user_id]).collect(),
                }
            } else {
                attempt.await
            };
            drop(place);
            let asked = result.as_ref().err().map(MatrixError::retry_after).unwrap_or_default();
            let failed = result.unwrap_or_else(|_| users.clone());
            let any_succeeded = failed.len() < users.len();
            self.queue.end(&mut users, &failed);
            if any_succeeded {
                (self.on_success)();
            }
            if !failed.is_empty() {
                places = &self.retries;
                sleep(asked).await;
                // News of a user's devices says that their server is back.
                let mut changes = self.queue.0.subscribe();
                let is_due = |all: &HashMap<_, Entry>| users.iter().any(|id| all.get(id).is_some_and(|it| it.due));
                tokio::select! {
                    () = backoff.pause() => {}
                    () = async { drop(changes.wait_for(is_due).await) } => {}
                }
            }
        }
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use futures_util::FutureExt;
    use ruma::{owned_user_id, server_name};

    use super::*;
    use crate::support::lock;

    async fn beside(queue: &Queue, work: &Work<'_>, test: impl Future<Output = ()>) {
        tokio::select! {
            () = queue.run(server_name!("home"), work, &|| {}) => {}
            () = test => {}
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_user_who_hangs_is_waited_for_once_and_holds_up_no_other() {
        let (queue, began) = (Queue::default(), Instant::now());
        let work = |users: Vec<OwnedUserId>| match users.iter().any(|user_id| user_id.localpart() == "hung") {
            true => std::future::pending().boxed(),
            false => async { Ok(Vec::new()) }.boxed(),
        };
        let hung = [owned_user_id!("@hung:far"), owned_user_id!("@hung:home")];
        let others = [owned_user_id!("@a:near"), owned_user_id!("@b:home")];
        queue.ask(hung.iter().chain(&others).cloned());
        let test = async {
            queue.wait(&others[..1]).await;
            assert_eq!(began.elapsed(), GATHER);
            queue.wait(&others).await;
            assert!(!others.iter().any(|user_id| queue.has(user_id)));
            for _ in 0..2 {
                queue.ask(hung.clone());
                queue.wait(&hung).await;
                assert_eq!(began.elapsed(), PATIENCE);
            }
        };
        beside(&queue, &work, test).await;
    }

    #[tokio::test(start_paused = true)]
    async fn a_failure_is_repeated_and_so_is_a_request_that_news_has_overtaken() {
        let (queue, user_id, tries) = (Queue::default(), owned_user_id!("@a:far"), Mutex::new(0));
        let work = |users: Vec<OwnedUserId>| {
            *lock(&tries) += 1;
            let result = match *lock(&tries) {
                1 => Err(MatrixError::Server),
                2 => Ok(users),
                3 => Ok(Vec::new()).inspect(|_| queue.ask(users)),
                _ => Ok(Vec::new()),
            };
            async { result }.boxed()
        };
        queue.ask([user_id.clone()]);
        beside(&queue, &work, sleep(Duration::from_secs(3600))).await;
        assert_eq!((*lock(&tries), queue.has(&user_id)), (4, false));
    }
}
