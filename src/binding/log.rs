//! Forwards this crate's `tracing` events to the host.

use std::fmt::Debug;

use napi::Status;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

use crate::text;

/// Lines past this many, while the JavaScript thread is busy, are dropped.
const MAX_QUEUED_LINES: usize = 256;

pub type LogFunction = ThreadsafeFunction<String, (), String, Status, false, true, MAX_QUEUED_LINES>;

pub struct HostLog(pub LogFunction);

impl<S: Subscriber> Layer<S> for HostLog {
    /// Libraries log server text and key material, so only our own lines pass.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| message.push_str(&format!("{value:?}")));
        self.0.call(text::line(&message, 1000), ThreadsafeFunctionCallMode::NonBlocking);
    }
}
