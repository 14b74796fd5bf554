//! One thread with its own runtime for each running row, so that stopping the row ends all that it started.

use std::convert::Infallible;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use napi::bindgen_prelude::*;
use tokio::runtime::{Builder, Handle};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::layer::SubscriberExt;

use super::log::{HostLog, LogFunction};
use crate::support::{lock, survive};

type OnStopped = Box<dyn FnOnce() + Send>;

/// How long a stop waits for a blocking call, such as a DNS lookup, that cannot be cancelled.
const BLOCKING_GRACE: Duration = Duration::from_secs(1);
/// How long a stop waits for the tool calls that it has cancelled to say what became of their messages.
const CALL_GRACE: Duration = Duration::from_secs(1);
/// How long a stop waits for the row's last words to its homeserver.
const CLOSING_GRACE: Duration = Duration::from_millis(500);

pub struct Worker<Core> {
    runtime: Handle,
    /// Each running tool call holds a receiver.
    stopping: watch::Sender<()>,
    running: Mutex<Option<(Arc<Core>, oneshot::Sender<OnStopped>)>>,
}

impl<Core: Send + Sync + 'static> Worker<Core> {
    /// Starts the thread and runs `main` on it.
    pub fn start<Main>(log: LogFunction, core: Arc<Core>, main: impl FnOnce(Arc<Core>) -> Main) -> Result<Self>
    where
        Main: Future<Output = ()> + Send + 'static,
    {
        let runtime = Builder::new_current_thread().enable_all().thread_name("parley-io").build()?;
        let (stop, stopped) = oneshot::channel::<OnStopped>();
        runtime.spawn(main(core.clone()));
        let stopping = watch::Sender::new(());
        let worker = Self {
            runtime: runtime.handle().clone(),
            stopping: stopping.clone(),
            running: Mutex::new(Some((core, stop))),
        };
        // The crypto library's futures are deep, above all in a debug build.
        std::thread::Builder::new().name("parley".into()).stack_size(16 << 20).spawn(move || {
            let logging = tracing::subscriber::set_default(tracing_subscriber::registry().with(HostLog(log)));
            let on_stopped = runtime.block_on(async {
                let on_stopped = stopped.await;
                stopping.send_replace(());
                let _ = timeout(CALL_GRACE, stopping.closed()).await;
                on_stopped
            });
            runtime.shutdown_timeout(BLOCKING_GRACE);
            drop(logging);
            if let Ok(on_stopped) = on_stopped {
                on_stopped();
            }
        })?;
        Ok(worker)
    }

    /// The core, until the row is stopped.
    pub fn core(&self) -> Option<Arc<Core>> {
        lock(&self.running).as_ref().map(|(core, _)| core.clone())
    }

    /// Runs `job` on the row's thread. The promise is rejected if the job fails, panics or is cut off by a stop.
    pub fn run<'env, T, E, Job>(&self, env: &'env Env, job: impl FnOnce(Arc<Core>) -> Job) -> Result<Object<'env>>
    where
        T: ToNapiValue + Send + 'static,
        E: Display,
        Job: Future<Output = std::result::Result<T, E>> + Send + 'static,
    {
        let (deferred, promise) = env.create_deferred()?;
        let mut answer = Answer(Some(Box::new(move |result: Result<T>| deferred.resolve(move |_| result))));
        if let Some(job) = self.core().map(job) {
            self.runtime.spawn(async move {
                answer.give(match survive(job).await {
                    Some(result) => result.map_err(|error| Error::from_reason(error.to_string())),
                    None => Err(Error::from_reason("dsh-parley hit an internal error")),
                });
            });
        }
        Ok(promise)
    }

    /// Like [`Worker::run`], for a job that cannot fail.
    pub fn ask<'env, T, Job>(&self, env: &'env Env, job: impl FnOnce(Arc<Core>) -> Job) -> Result<Object<'env>>
    where
        T: ToNapiValue + Send + 'static,
        Job: Future<Output = T> + Send + 'static,
    {
        self.run(env, |core| job(core).map(Ok::<T, Infallible>))
    }

    /// Like [`Worker::run`], but a stop fires `cancel` and lets the job answer. Cut off, a call that has stored its
    /// message would end in an error, which promises that nothing was sent.
    pub fn run_tool<'env, T, E, Job>(
        &self,
        env: &'env Env,
        cancel: CancellationToken,
        job: impl FnOnce(Arc<Core>) -> Job,
    ) -> Result<Object<'env>>
    where
        T: ToNapiValue + Send + 'static,
        E: Display,
        Job: Future<Output = std::result::Result<T, E>> + Send + 'static,
    {
        let mut stopping = self.stopping.subscribe();
        let relay = async move {
            let _ = stopping.changed().await;
            cancel.cancel();
            std::future::pending().await
        };
        self.run(env, |core| {
            let job = job(core);
            async move {
                tokio::select! {
                    result = job => result,
                    never = relay => never,
                }
            }
        })
    }

    /// Gives `close` a moment for last words. Resolves when every task, file and lock of the row is gone.
    pub fn stop<'env, Close>(&self, env: &'env Env, close: impl FnOnce(Arc<Core>) -> Close) -> Result<Object<'env>>
    where
        Close: Future<Output = ()> + Send + 'static,
    {
        let (deferred, promise) = env.create_deferred()?;
        let on_stopped: OnStopped = Box::new(move || deferred.resolve(|_| Ok(())));
        match lock(&self.running).take() {
            // The task holds the core, whose last reference closes databases and must not block JavaScript.
            Some((core, stop)) => {
                let closing = survive(close(core.clone()));
                self.runtime.spawn(async move {
                    let _ = timeout(CLOSING_GRACE, closing).await;
                    drop(core);
                    let _ = stop.send(on_stopped);
                });
            }
            None => on_stopped(),
        }
        Ok(promise)
    }
}

/// Settles its promise even when its task is dropped.
struct Answer<T>(Option<Box<dyn FnOnce(Result<T>) + Send>>);

impl<T> Answer<T> {
    fn give(&mut self, result: Result<T>) {
        if let Some(settle) = self.0.take() {
            settle(result);
        }
    }
}

impl<T> Drop for Answer<T> {
    fn drop(&mut self) {
        self.give(Err(Error::from_reason(
            "dsh-parley was stopped before it could answer. A message that this call was sending may still arrive, so do not send it again.",
        )));
    }
}
