//! A group of tasks that end together.

use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::support::survive;

/// A stop drops each task where it waits, as a crash would. So all that they must not lose is in the journal.
#[derive(Clone)]
pub struct Tasks {
    runtime: Handle,
    stopped: CancellationToken,
}

impl Tasks {
    /// On the runtime that calls this. Tasks may then be added from any thread.
    pub fn here() -> Self {
        Self { runtime: Handle::current(), stopped: CancellationToken::new() }
    }

    /// A group that also ends when this one does.
    pub fn within(&self) -> Self {
        Self { runtime: self.runtime.clone(), stopped: self.stopped.child_token() }
    }

    /// The handle gives `None` if the task was stopped or panicked.
    pub fn spawn<T: Send + 'static>(&self, task: impl Future<Output = T> + Send + 'static) -> JoinHandle<Option<T>> {
        let (tasks, task) = (self.clone(), Box::pin(task));
        self.runtime.spawn(async move { tasks.run(survive(task)).await.flatten() })
    }

    /// Runs `task` in place. It takes no further step once the group is stopped.
    pub async fn run<T>(&self, task: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.stopped.cancelled() => None,
            result = task => Some(result),
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_cancelled()
    }

    pub fn stop(&self) {
        self.stopped.cancel();
    }
}
