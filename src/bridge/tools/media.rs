//! `matrix_send_file` and voice: bytes from DSH, uploaded before the one event that names them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use super::send::MAX_BODY;
use crate::bridge::host::{FileFault, FileRequest, SpeechRequest};
use crate::matrix::events::event::MESSAGE;
use crate::matrix::files::{MAX_MEDIA_BYTES, kind_of};
use crate::support::off_thread;

const MAX_PATH_BYTES: usize = 4096;
const VOICE_NAME: &str = "语音消息.mp3";
const VOICE_TYPE: &str = "audio/mpeg";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Arguments {
    path: String,
    description: Option<String>,
    reply_to_event_id: Option<String>,
}

impl Invocation<'_> {
    pub(super) async fn send_file(&self, arguments: Arguments) -> Result<Value, ToolError> {
        let Arguments { path, description, reply_to_event_id } = arguments;
        if path.trim().is_empty() || path.len() > MAX_PATH_BYTES || path.contains('\0') || is_url(&path) {
            return Err(ToolError::Arguments("path must name one file in the workspace, and cannot be a URL".into()));
        }
        if description.as_ref().is_some_and(|description| description.chars().count() > MAX_BODY) {
            return Err(ToolError::Arguments(format!("description may have at most {MAX_BODY} characters")));
        }
        let name = std::path::Path::new(&path).file_name().and_then(|name| name.to_str()).unwrap_or(&path).to_owned();
        let (msgtype, media_type) = kind_of(&name);
        let content = json!({"msgtype": msgtype, "body": description.as_ref().unwrap_or(&name), "filename": name});
        self.room.outbox.check_size(&content)?;
        let prepare = async {
            let request = FileRequest { session_id: self.session_id.to_string(), path, max_bytes: MAX_MEDIA_BYTES };
            let file = self.host().read_file.call(request).await.or(Err(FileFault::Unreadable))?;
            let data = file.data.ok_or(file.fault.unwrap_or(FileFault::Unreadable))?.to_vec();
            let relation = self.relation(reply_to_event_id.as_deref()).await?;
            Ok((self.attach(content, media_type, data).await?, relation))
        };
        let (content, relation) = self.unless_cancelled(prepare).await?;
        self.post(MESSAGE, content, relation).await
    }

    pub(super) async fn voice(&self, text: String) -> Result<Value, ToolError> {
        let speech = self
            .host()
            .speak
            .call(SpeechRequest { session_id: self.session_id.to_string(), call_id: self.call_id.to_owned(), text })
            .await;
        let speech = speech.or(Err(ToolError::Speech("the speech service failed")))?;
        let speech = speech.ok_or(ToolError::Speech("the DSH Speech plugin is not installed"))?;
        let is_mp3 = speech.media_type.as_deref() == Some(VOICE_TYPE);
        let data = speech.data.filter(|data| is_mp3 && (1..=MAX_MEDIA_BYTES as usize).contains(&data.len()));
        let data =
            data.ok_or(ToolError::Speech("the speech service gave no valid MP3 audio of at most 10 MiB"))?.to_vec();
        let (content, data) = off_thread(move || (voice_message(&data), data)).await;
        self.attach(content, VOICE_TYPE, data).await
    }

    async fn attach(&self, content: Value, media_type: &str, data: Vec<u8>) -> Result<Value, ToolError> {
        self.check_ready()?;
        self.open().client().attach(&self.open().room, content, media_type, data).await.map_err(ToolError::Upload)
    }
}

/// It has no voice flag, since Element X for iOS would then refuse to play anything but Ogg.
fn voice_message(mut mp3: &[u8]) -> Value {
    let mut content = json!({"msgtype": "m.audio", "body": VOICE_NAME});
    // A stream may end inside a frame.
    let length = mp3_duration::from_read(&mut mp3).unwrap_or_else(|error| error.at_duration);
    if let Ok(millis @ 1..) = u32::try_from(length.as_millis()) {
        content["info"] = json!({"duration": millis});
    }
    content
}

fn is_url(path: &str) -> bool {
    path.contains("://") || ["file:", "data:"].iter().any(|scheme| path.to_ascii_lowercase().starts_with(scheme))
}
