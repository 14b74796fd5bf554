//! What the bridge asks of DSH beyond the shared handoff.

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

use crate::bridge::served::request::Answer;
use crate::dsh::control::ConversationControl;
use crate::dsh::host::Call;
use crate::dsh::tool::{PromptSection, ToolSpec};

#[napi(object, object_to_js = false)]
pub struct BridgeHost {
    #[napi(ts_type = "(name: string) => Promise<string | null>")]
    pub read_credential: Call<String, Option<String>>,
    #[napi(ts_type = "(credential: CredentialValue) => Promise<void>")]
    pub write_credential: Call<CredentialValue, ()>,
    /// The IDs of a workspace's conversations; null if there is no such workspace.
    #[napi(ts_type = "(workspaceId: string) => Promise<string[] | null>")]
    pub list_sessions: Call<String, Option<Vec<String>>>,
    /// Wakes the conversation and gives it the tools and the prompt section.
    #[napi(ts_type = "(binding: Binding) => Promise<void>")]
    pub bind: Call<Binding, ()>,
    #[napi(ts_type = "(request: FileRequest) => Promise<WorkspaceFile>")]
    pub read_file: Call<FileRequest, WorkspaceFile>,
    /// Answers an open request, and tells whether DSH took the answer.
    #[napi(ts_type = "(response: RoomResponse) => Promise<boolean>")]
    pub respond: Call<Response, bool>,
    /// Tells us again of a conversation's open requests.
    #[napi(ts_type = "(sessionId: string) => Promise<void>")]
    pub repeat_requests: Call<String, ()>,
    #[napi(ts_type = "(sessionId: string) => Promise<void>")]
    pub stop_turn: Call<String, ()>,
    /// Whether a conversation's model takes images.
    #[napi(ts_type = "(sessionId: string) => Promise<boolean>")]
    pub takes_images: Call<String, bool>,
    /// Gives DSH's reference to the image; throws if it is past DSH's limits.
    #[napi(ts_type = "(image: Image) => Promise<unknown>")]
    pub save_image: Call<Image, serde_json::Value>,
    /// Null if no speech service is mounted.
    #[napi(ts_type = "(request: SpeechRequest) => Promise<Speech | null>")]
    pub speak: Call<SpeechRequest, Option<Speech>>,
    /// Takes the tools and the prompt section from a conversation that no longer has a room.
    #[napi(ts_type = "(sessionId: string) => Promise<void>")]
    pub unbind: Call<String, ()>,
    pub control: ConversationControl,
}

#[napi(object, object_from_js = false)]
pub struct Binding {
    pub session_id: String,
    pub tools: Vec<ToolSpec>,
    pub section: PromptSection,
    /// Whether it wants the assistant's text as it comes.
    pub streams: bool,
    /// If set, DSH's `present` tool asks for an approval with this reason.
    pub ask_to_present: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct FileRequest {
    pub session_id: String,
    pub path: String,
    pub max_bytes: u32,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FileFault {
    #[error("the conversation has no file service")]
    NoService,
    #[error("the path is outside the conversation's workspace")]
    Outside,
    #[error("the file does not exist")]
    Missing,
    #[error("the path is not a regular file")]
    NotAFile,
    #[error("the file is larger than 10 MiB")]
    TooLarge,
    #[error("the file cannot be read")]
    Unreadable,
}

#[napi(object, object_to_js = false)]
pub struct WorkspaceFile {
    pub data: Option<Uint8Array>,
    pub fault: Option<FileFault>,
}

#[napi(object, object_from_js = false)]
pub struct SpeechRequest {
    pub session_id: String,
    pub call_id: String,
    pub text: String,
}

#[napi(object, object_to_js = false)]
pub struct Speech {
    pub media_type: Option<String>,
    pub data: Option<Uint8Array>,
}

#[napi(object, object_from_js = false)]
pub struct CredentialValue {
    pub name: String,
    pub value: String,
}

#[napi(object, object_from_js = false, js_name = "RoomResponse")]
pub struct Response {
    pub request_id: String,
    #[napi(ts_type = "RoomAnswer")]
    pub answer: Answer,
}

#[napi(object, object_from_js = false)]
pub struct Image {
    pub data: Uint8Array,
    pub media_type: String,
    pub name: String,
}
