//! What the core may ask of DSH's conversations, and what DSH tells it. Plain data only.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use napi_derive::napi;

/// A call into DSH that threw. Its text is DSH's, so it goes to the log and nowhere else.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HostError(pub String);

type Reply<R> = BoxFuture<'static, Result<R, HostError>>;

/// An async function of the host.
pub struct Call<A, R>(Arc<dyn Fn(A) -> Reply<R> + Send + Sync>);

impl<A, R> Call<A, R> {
    pub fn new<F>(function: impl Fn(A) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<R, HostError>> + Send + 'static,
    {
        Self(Arc::new(move |argument| function(argument).boxed()))
    }

    pub fn call(&self, argument: A) -> Reply<R> {
        (self.0)(argument)
    }
}

impl<A, R> Clone for Call<A, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[napi(object, object_to_js = false)]
#[derive(Clone)]
pub struct SessionHost {
    /// Gives a message to a conversation unless it has it already, waking the conversation if it is cold. If DSH
    /// takes the message at once, the answer may wait until it is logged or its turn has failed.
    #[napi(ts_type = "(offer: Offer) => Promise<Whereabouts>")]
    pub offer: Call<Offer, Whereabouts>,
    /// Finds a message. `logged` is reported only after the log is flushed.
    #[napi(ts_type = "(message: MessageRef) => Promise<Whereabouts>")]
    pub locate: Call<MessageRef, Whereabouts>,
    /// Takes a message out of DSH's queue, then finds it.
    #[napi(ts_type = "(message: MessageRef) => Promise<Whereabouts>")]
    pub withdraw: Call<MessageRef, Whereabouts>,
    /// Reads a conversation without waking it; null if DSH has no such conversation.
    #[napi(ts_type = "(sessionId: string) => Promise<SessionFacts | null>")]
    pub inspect: Call<String, Option<SessionFacts>>,
    /// The same from DSH's own list, which spares reading a long log. Unless the conversation is awake it has no
    /// `preset` and no `approvalPolicy`, and after a crash it may lack the last turn.
    #[napi(ts_type = "(sessionId: string) => Promise<SessionFacts | null>")]
    pub summarize: Call<String, Option<SessionFacts>>,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, PartialEq)]
pub struct MessageRef {
    pub session_id: String,
    /// The ID of a `user/message`, or the call ID of a `tool/result`.
    pub id: String,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug)]
pub struct Offer {
    pub session_id: String,
    pub id: String,
    pub blocks: Vec<String>,
    pub source: Source,
    pub entry: Entry,
}

/// The Agent method by which a message enters.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Followup,
    Steer,
    Inject,
}

#[napi(discriminant = "form", discriminant_case = "lowercase", object_from_js = false)]
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    User,
    Relay { sender: String },
    Notice { plugin: String, summary: String },
}

#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Logged,
    /// In DSH's queue.
    Queued,
    /// The conversation has taken something from its queue and not logged it yet.
    Entering,
    /// Not offered yet: something is entering.
    Blocked,
    Absent,
    /// The conversation no longer exists.
    Gone,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Copy, Debug)]
pub struct Whereabouts {
    pub place: Place,
    pub busy: bool,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, Default)]
pub struct SessionFacts {
    pub session_id: String,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub preset: Option<String>,
    pub approval_policy: Option<String>,
    /// The conversation that it was forked from.
    pub parent: Option<String>,
    pub archived: bool,
    pub subagent: bool,
    /// Whether it has ever had a turn.
    pub started: bool,
    pub last_prompt_at: Option<f64>,
    pub last_event_at: Option<f64>,
}

impl SessionFacts {
    /// Only a root conversation that has begun and is not archived takes part in either row.
    pub fn is_eligible(&self) -> bool {
        self.started && !self.archived && !self.subagent
    }
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Running,
    Idle,
    TurnStart,
    /// `text` is DSH's reason, and `detail` the error's code or the cause of an abort.
    TurnEnd,
    /// A message was logged. `id` is its ID and `text` its source kind. `detail` is the subagent, goal or peer
    /// that it comes from.
    Message,
    /// As `Message`, for one that opened the running turn before we were loaded.
    Opener,
    /// All the messages that a step begins with have been logged.
    Step,
    /// `text` is more of what the assistant is saying.
    Text,
    /// `text` is what the assistant said.
    Assistant,
    /// `id` is the call ID and `text` the tool's name, and `detail` its arguments.
    ToolCall,
    /// `id` is the call ID, `text` is `error` if it failed, and `detail` is the end of the result.
    ToolResult,
    /// A tool, or else the command `detail`, has started the work `id`, of the kind `text`.
    Started,
    /// The message `id` reports on the work `text`.
    Linked,
    /// The message `id` was taken out of DSH's queue, and not by us.
    Discarded,
    /// `id` is the approval's, and `text` the call ID.
    ApprovalAsked,
    /// `id` is the approval's, and `text` DSH's outcome.
    ApprovalDecided,
    /// The call `id` has presented the file `text`, with the description `detail`.
    Presented,
    /// `text` is the agent's to-do list, as JSON.
    Todos,
    /// The model has answered, in a subagent too. `text` is DSH's count of tokens with `seq` and `time`, as JSON.
    Usage,
    /// DSH has shortened the conversation, unasked.
    Compacted,
    Archived,
    /// A workspace or its list of conversations has changed.
    Relisted,
    Disposed,
    /// `text` is the conversation's new title.
    Titled,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug)]
pub struct SessionEvent {
    pub session_id: String,
    pub kind: Happening,
    pub id: Option<String>,
    pub text: Option<String>,
    pub detail: Option<String>,
}
