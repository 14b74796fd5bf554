//! Making and steering conversations, which only DSH's web host can do.

use napi_derive::napi;

use super::host::{Call, MessageRef, SessionEvent};
use super::work::Opener;

#[napi(object, object_to_js = false)]
pub struct ConversationControl {
    #[napi(ts_type = "() => Promise<WorkspaceFacts[]>")]
    pub workspaces: Call<(), Vec<WorkspaceFacts>>,
    /// For a folder that exists. One that is a workspace already gives that.
    #[napi(ts_type = "(path: string) => Promise<WorkspaceFacts>")]
    pub add_workspace: Call<String, WorkspaceFacts>,
    /// Archives its conversations, and leaves its folder as it is. An unknown path is no error.
    #[napi(ts_type = "(path: string) => Promise<void>")]
    pub remove_workspace: Call<String, ()>,
    /// Looks in the workspace's list, and reads no log.
    #[napi(ts_type = "(conversation: ListedConversation) => Promise<Listing>")]
    pub listing: Call<ListedConversation, Listing>,
    /// A second call with the same ID gives the same conversation.
    #[napi(ts_type = "(conversation: NewConversation) => Promise<void>")]
    pub create: Call<NewConversation, ()>,
    /// The choice is in the flushed log when this returns.
    #[napi(ts_type = "(permissions: Permissions) => Promise<void>")]
    pub set_permissions: Call<Permissions, ()>,
    /// What the log holds from a message to the end of its turn; nothing if it lacks the message.
    #[napi(ts_type = "(message: MessageRef) => Promise<SessionEvent[]>")]
    pub replay: Call<MessageRef, Vec<SessionEvent>>,
    #[napi(ts_type = "(turns: TurnsSince) => Promise<LaterTurn[]>")]
    pub later_turns: Call<TurnsSince, Vec<LaterTurn>>,
    /// A conversation's jobs, subagents, goal and schedules. It wakes nothing.
    #[napi(ts_type = "(sessionId: string) => Promise<Running[]>")]
    pub running_work: Call<String, Vec<Running>>,
    #[napi(ts_type = "(piece: Piece) => Promise<void>")]
    pub stop_work: Call<Piece, ()>,
    /// A conversation's commands, and the skills that a person may name.
    #[napi(ts_type = "(sessionId: string) => Promise<HostCommand[]>")]
    pub commands: Call<String, Vec<HostCommand>>,
    /// Null if the conversation has no such command. What it changes is in the flushed log when this returns.
    #[napi(ts_type = "(run: CommandRun) => Promise<CommandResult | null>")]
    pub run_command: Call<CommandRun, Option<CommandResult>>,
    /// Tells whether there was a goal to resume. One that has used its rounds gets more.
    #[napi(ts_type = "(cause: Cause) => Promise<boolean>")]
    pub resume_goal: Call<Cause, bool>,
    /// It wakes the conversation.
    #[napi(ts_type = "(sessionId: string) => Promise<SessionState>")]
    pub state: Call<String, SessionState>,
    #[napi(ts_type = "(sessionId: string) => Promise<string | null>")]
    pub workspace_of: Call<String, Option<String>>,
    #[napi(ts_type = "(sessionId: string) => Promise<Models>")]
    pub models: Call<String, Models>,
    /// It leaves DSH's default as it is.
    #[napi(ts_type = "(choice: ModelChoice) => Promise<void>")]
    pub select_model: Call<ModelChoice, ()>,
}

#[napi(object, object_to_js = false)]
pub struct WorkspaceFacts {
    pub id: String,
    pub title: String,
    pub path: String,
}

#[napi(object, object_from_js = false)]
pub struct ListedConversation {
    pub workspace_id: String,
    pub session_id: String,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Listed,
    Archived,
    Unlisted,
    NoWorkspace,
}

#[napi(object, object_from_js = false)]
pub struct NewConversation {
    pub workspace_id: String,
    pub session_id: String,
    /// The conversation's title, unless it has one already.
    pub title: Option<String>,
    pub preset: Option<String>,
    pub permissions: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Permissions {
    pub session_id: String,
    /// Absent for DSH's default.
    pub preset: Option<String>,
}

#[napi(object)]
#[derive(Clone, PartialEq)]
pub struct Model {
    pub provider: String,
    pub model: String,
}

#[napi(object, object_to_js = false)]
pub struct Models {
    pub current: Option<Model>,
    pub available: Vec<Model>,
}

#[napi(object, object_from_js = false)]
pub struct ModelChoice {
    pub session_id: String,
    pub provider: String,
    pub model: String,
}

#[napi(object, object_from_js = false)]
pub struct TurnsSince {
    pub session_id: String,
    pub since: f64,
}

#[napi(object, object_to_js = false)]
pub struct LaterTurn {
    /// When it began.
    pub time: f64,
    pub openers: Vec<Opener>,
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct Running {
    pub id: String,
    pub kind: String,
    pub label: Option<String>,
    /// A goal's rounds: how many have begun, and how many it may have.
    pub round: Option<u32>,
    pub rounds: Option<u32>,
    /// When a schedule fires next.
    pub next_time: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct Piece {
    pub session_id: String,
    pub kind: String,
    pub id: String,
}

#[napi(object, object_to_js = false)]
pub struct HostCommand {
    pub name: String,
    pub description: String,
    pub is_skill: bool,
}

/// An owner's command, which may leave work behind.
#[napi(object, object_from_js = false)]
pub struct Cause {
    pub session_id: String,
    /// The name in the conversation's ledger under which that work is reported.
    pub name: String,
    /// How many rounds a goal gets.
    pub rounds: u32,
}

#[napi(object, object_from_js = false)]
pub struct CommandRun {
    pub cause: Cause,
    pub line: String,
    pub patience_ms: u32,
}

#[napi(object, object_to_js = false)]
pub struct CommandResult {
    pub ok: bool,
    /// DSH's own words, in English.
    pub text: Option<String>,
    pub has_made_goal: bool,
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct SessionState {
    pub is_planning: bool,
    /// The permission preset, and all that there are.
    pub preset: Option<String>,
    pub presets: Vec<String>,
    pub todos: Vec<Todo>,
    /// The size of the last prompt, and the most that the model takes.
    pub context_used: Option<f64>,
    pub context_window: Option<f64>,
    pub goal: Option<GoalFacts>,
    pub has_schedules: bool,
}

#[napi(object, object_to_js = false)]
pub struct GoalFacts {
    pub id: String,
    pub is_complete: bool,
    /// It begins its next round by itself, if it has one left.
    pub goes_on: bool,
    pub round: u32,
    pub rounds: u32,
    /// The model's reason, if it has given up.
    pub blocker: Option<String>,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Todo {
    pub content: String,
    /// `pending`, `in_progress` or `completed`.
    pub status: String,
}
