//! The open journal: private to the OS user, and locked against a second host. A slow disk is waited for by a thread
//! of its own, so that it holds up no sync.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use tokio::sync::oneshot;

use super::counter::Counters;
use super::database::{self, Database, Flush};
use super::error::{JournalError, Result};
use super::flush_time::FlushTime;
use super::tables::Tables;
use crate::private;
use crate::support::lock;

pub const FILE: &str = "journal.sqlite";

type Job = Box<dyn FnOnce(&mut Database) + Send>;

/// Work is done in the order of the calls, and is finished even if its caller has gone.
pub struct Journal {
    database: Arc<Mutex<Database>>,
    thread: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
    /// How many jobs the thread has not finished.
    queued: Arc<AtomicUsize>,
    flush_time: Arc<Mutex<FlushTime>>,
    _lock: std::fs::File,
}

impl Journal {
    /// A damaged or newer journal is refused before anything is written to it.
    pub fn open(directory: &Path) -> Result<Self> {
        let mut journal = Self::open_inline(directory)?;
        let ((jobs, queue), database) = (mpsc::channel::<Job>(), journal.database.clone());
        let work = move || queue.into_iter().for_each(|job| job(&mut lock(&database)));
        journal.thread = Some((jobs, std::thread::Builder::new().name("parley-journal".into()).spawn(work)?));
        Ok(journal)
    }

    /// With no thread, which a test on a paused clock could not wait for.
    pub fn open_inline(directory: &Path) -> Result<Self> {
        private::directory(directory)?;
        let held = private::try_lock(&directory.join("journal.lock"))?.ok_or(JournalError::Locked)?;
        // SQLite gives its side files the mode of the main one.
        private::file(&directory.join(FILE))?;
        Ok(Self {
            database: Arc::new(Mutex::new(Database::open(&directory.join(FILE))?)),
            thread: None,
            queued: Arc::default(),
            flush_time: Arc::new(Mutex::new(FlushTime::unknown())),
            _lock: held,
        })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(Tables<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(Flush::Later, |database| query(database.tables())).await
    }

    /// On disk when this returns.
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(Tables<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.commit(Flush::Now, change).await
    }

    /// Like [`Journal::write`], for what every room writes at the same moment: they share a flush.
    pub async fn write_together(&self, change: impl FnOnce(Tables<'_>) -> Result<()> + Send + 'static) -> Result<()> {
        self.commit(Flush::Later, change).await?;
        // So that the other rooms commit before the first flush begins.
        tokio::task::yield_now().await;
        self.flush().await
    }

    /// Puts every commit so far on disk. If that fails they still stand.
    pub async fn flush(&self) -> Result<()> {
        self.run(Flush::Now, Database::flush).await
    }

    /// Writes the file anew, so that what was deleted cannot be found in it.
    pub async fn scrub(&self) -> Result<()> {
        self.run(Flush::Now, Database::scrub).await
    }

    /// Whatever `change` does commits together or not at all.
    pub async fn commit<T: Send + 'static>(
        &self,
        flush: Flush,
        change: impl FnOnce(Tables<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(flush, move |database| database.commit(flush, change)).await
    }

    /// Handing work to the thread costs more than most work does, so it is done in place unless it would hold up others.
    async fn run<T: Send + 'static>(
        &self,
        flush: Flush,
        work: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let flush_time = (flush == Flush::Now).then(|| self.flush_time.clone());
        let is_slow = flush_time.as_ref().is_some_and(|time| lock(time).is_slow());
        let work = |database: &mut Database| {
            let timed = flush_time.map(|time| (time, Instant::now()));
            // A panic reaches the caller as an error.
            let result = catch_unwind(AssertUnwindSafe(|| work(database))).unwrap_or(Err(JournalError::Panicked));
            if let Some((time, began)) = timed {
                lock(&time).note(began.elapsed());
            }
            result
        };
        let must_queue = is_slow || self.queued.load(Ordering::Acquire) > 0;
        let Some((jobs, _)) = self.thread.as_ref().filter(|_| must_queue) else {
            let result = work(&mut lock(&self.database));
            // Otherwise a long run of such work would keep every other task waiting.
            tokio::task::coop::consume_budget().await;
            return result;
        };
        let ((answer, answered), queued) = (oneshot::channel(), self.queued.clone());
        queued.fetch_add(1, Ordering::Release);
        let _ = jobs.send(Box::new(move |database| {
            let result = work(database);
            queued.fetch_sub(1, Ordering::Release);
            let _ = answer.send(result);
        }));
        answered.await.unwrap_or(Err(JournalError::Panicked))
    }
}

impl Drop for Journal {
    /// The lock must outlast the last write.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.thread.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

/// The version and the counters of the journal in `directory`, if it has one. This takes no lock and changes nothing.
pub fn inspect(directory: &Path) -> Result<Option<(u32, Counters)>> {
    if !directory.join(FILE).try_exists()? {
        return Ok(None);
    }
    database::peek(&directory.join(FILE), |tables, version| {
        Ok((
            version,
            if version == 1 { tables.counters_of_version_1()? } else { tables.counters()?.into_values().sum() },
        ))
    })
}
