//! Wakes whoever waits for files in a directory: at once through the OS, or else at the next poll.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::event::{ModifyKind, RenameMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use crate::files;
use crate::support::lock;

/// A directory's time is coarse, so one that changed this recently may change again without showing it.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

struct Watched {
    wake: Arc<Notify>,
    stamp: Stamp,
}

/// A directory as the last poll saw it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stamp {
    #[default]
    Unsettled,
    Absent,
    Settled(SystemTime),
}

impl Stamp {
    /// Looks again, and tells whether the directory may have changed.
    fn renew(&mut self, directory: &Path) -> bool {
        let seen = match directory.metadata().and_then(|metadata| metadata.modified()) {
            Ok(time) if time.elapsed().is_ok_and(|age| age > CLOCK_GRAIN) => Self::Settled(time),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Absent,
            _ => Self::Unsettled,
        };
        std::mem::replace(self, seen) != seen || seen == Self::Unsettled
    }
}

type Wakers = Arc<Mutex<HashMap<PathBuf, Arc<Notify>>>>;

/// One for the whole row.
pub struct Watcher {
    directories: Mutex<HashMap<PathBuf, Watched>>,
    /// By real path, for those that the OS watches.
    real: Wakers,
    /// Of the directories that are absent.
    parents: Mutex<HashMap<PathBuf, Stamp>>,
    /// `None` once the OS has refused us; polling goes on alone.
    system: Mutex<Option<RecommendedWatcher>>,
}

impl Watcher {
    pub fn start() -> Self {
        let real = Wakers::default();
        let shared = real.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Some(event) = event.ok().filter(|event| brings_a_file(event.kind)) else { return };
            for path in event.paths.iter().filter(|path| path.to_str().is_some_and(files::is_finished)) {
                path.parent().and_then(|parent| lock(&shared).get(parent).map(|wake| wake.notify_one()));
            }
        });
        Self {
            directories: Mutex::default(),
            real,
            parents: Mutex::default(),
            system: Mutex::new(system.inspect_err(warn).ok()),
        }
    }

    #[cfg(test)]
    pub fn polling_only() -> Self {
        Self {
            directories: Mutex::default(),
            real: Wakers::default(),
            parents: Mutex::default(),
            system: Mutex::new(None),
        }
    }

    /// Also renews the watch of a directory that was removed and made again.
    pub fn watch(&self, directory: &Path, wake: &Arc<Notify>) {
        self.poll_only(directory, wake);
        // macOS reports a file under its real path, whichever path was watched.
        let Ok(real) = directory.canonicalize() else { return };
        lock(&self.real).insert(real.clone(), wake.clone());
        let mut system = lock(&self.system);
        match system.as_mut().map(|system| system.watch(&real, RecursiveMode::NonRecursive)) {
            // Each OS has its own error for a folder that has just gone, and that is no reason to give up the others.
            Some(Err(error)) if real.exists() => {
                warn(&error);
                *system = None;
            }
            _ => {}
        }
    }

    /// For a directory that seldom exists.
    pub fn poll_only(&self, directory: &Path, wake: &Arc<Notify>) {
        lock(&self.directories).insert(directory.to_owned(), Watched { wake: wake.clone(), stamp: Stamp::Unsettled });
    }

    pub fn forget(&self, directory: &Path) {
        let Some(watched) = lock(&self.directories).remove(directory) else { return };
        let is_it = |real: &PathBuf, wake: &mut Arc<Notify>| {
            Arc::ptr_eq(wake, &watched.wake) && real.file_name() == directory.file_name()
        };
        let gone: Vec<_> = lock(&self.real).extract_if(is_it).collect();
        // The directory may be gone already, and its watch with it.
        gone.iter().for_each(|(real, _)| drop(lock(&self.system).as_mut().map(|system| system.unwatch(real))));
    }

    /// Costs one `stat` for each directory that exists, and one for the parent of those that do not.
    pub fn poll(&self) {
        let mut parents = lock(&self.parents);
        let mut changed_parents = HashMap::new();
        for (directory, watched) in lock(&self.directories).iter_mut() {
            if let Some(parent) = directory.parent().filter(|_| watched.stamp == Stamp::Absent) {
                let look = || parents.entry(parent.to_owned()).or_default().renew(parent);
                if !*changed_parents.entry(parent).or_insert_with(look) {
                    continue;
                }
            }
            if watched.stamp.renew(directory) {
                watched.wake.notify_one();
            }
        }
    }
}

fn brings_a_file(kind: EventKind) -> bool {
    matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Any)))
}

fn warn(error: &notify::Error) {
    tracing::warn!("cannot watch directories, and polls them instead: {error}");
}

#[cfg(all(test, unix))]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_file_under_a_linked_home_wakes_its_reader_although_another_folder_is_missing() {
        let (home, wake, watcher) = (tempfile::tempdir().unwrap(), Arc::default(), Watcher::start());
        std::fs::create_dir_all(home.path().join("real/inbox")).unwrap();
        std::os::unix::fs::symlink(home.path().join("real"), home.path().join("link")).unwrap();
        watcher.watch(&home.path().join("missing"), &Arc::default());
        watcher.watch(&home.path().join("link/inbox"), &wake);
        std::fs::write(home.path().join("real/inbox/a.json"), "{}").unwrap();
        tokio::time::timeout(Duration::from_secs(30), wake.notified()).await.unwrap();
    }

    #[test]
    fn a_poll_is_quiet_until_an_absent_directory_appears_under_a_settled_parent() {
        let (parent, wake, watcher) = (tempfile::tempdir().unwrap(), Arc::default(), Watcher::polling_only());
        std::fs::File::open(parent.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        watcher.poll_only(&parent.path().join("held"), &wake);
        let woke = || {
            watcher.poll();
            wake.notified().now_or_never().is_some()
        };
        assert_eq!([woke(), woke(), woke()], [true, false, false]);
        std::fs::create_dir(parent.path().join("held")).unwrap();
        assert!(woke());
    }
}
