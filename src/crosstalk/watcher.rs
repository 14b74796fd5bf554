//! Wakes whoever waits for files in a directory: at once through the OS, or else at the next poll.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::event::{ModifyKind, RenameMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use super::files;
use crate::support::lock;

/// A directory's time is coarse, so one that changed this recently may change again without showing it.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

struct Watched {
    wake: Arc<Notify>,
    /// Its time at the last poll, once that is old enough to trust.
    settled: Option<Option<SystemTime>>,
}

type Directories = Arc<Mutex<HashMap<PathBuf, Watched>>>;

/// One for the whole row.
pub struct Watcher {
    directories: Directories,
    /// `None` once the OS has refused us; polling goes on alone.
    system: Mutex<Option<RecommendedWatcher>>,
}

impl Watcher {
    pub fn start() -> Self {
        let directories = Directories::default();
        let shared = directories.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Some(event) = event.ok().filter(|event| brings_a_file(event.kind)) else { return };
            for path in event.paths.iter().filter(|path| path.to_str().is_some_and(files::is_finished)) {
                path.parent().and_then(|parent| lock(&shared).get(parent).map(|watched| watched.wake.notify_one()));
            }
        });
        Self { directories, system: Mutex::new(system.inspect_err(warn).ok()) }
    }

    #[cfg(test)]
    pub fn polling_only() -> Self {
        Self { directories: Directories::default(), system: Mutex::new(None) }
    }

    /// Also renews the watch of a directory that was removed and made again.
    pub fn watch(&self, directory: &Path, wake: &Arc<Notify>) {
        self.poll_only(directory, wake);
        let mut system = lock(&self.system);
        match system.as_mut().map(|system| system.watch(directory, RecursiveMode::NonRecursive)) {
            Some(Err(error)) if !matches!(error.kind, notify::ErrorKind::PathNotFound) => {
                warn(&error);
                *system = None;
            }
            _ => {}
        }
    }

    /// For a directory that seldom exists.
    pub fn poll_only(&self, directory: &Path, wake: &Arc<Notify>) {
        lock(&self.directories).insert(directory.to_owned(), Watched { wake: wake.clone(), settled: None });
    }

    pub fn forget(&self, directory: &Path) {
        lock(&self.directories).remove(directory);
        // The directory may be gone already, and its watch with it.
        let _ = lock(&self.system).as_mut().map(|system| system.unwatch(directory));
    }

    /// Costs one `stat` for each directory that has not changed.
    pub fn poll(&self) {
        for (directory, watched) in lock(&self.directories).iter_mut() {
            let modified = directory.metadata().and_then(|metadata| metadata.modified()).ok();
            if watched.settled != Some(modified) {
                let old = modified.is_none_or(|time| time.elapsed().is_ok_and(|age| age > CLOCK_GRAIN));
                watched.settled = old.then_some(modified);
                watched.wake.notify_one();
            }
        }
    }
}

fn brings_a_file(kind: EventKind) -> bool {
    matches!(kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Any)))
}

fn warn(error: &notify::Error) {
    tracing::warn!("crosstalk cannot watch its directories and polls them instead: {error}");
}
