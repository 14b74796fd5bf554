//! Turns a voice note into text, by an OpenAI-style transcription service. The room waits meanwhile, to keep its order.

use std::time::Duration;

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use url::Url;

use crate::bridge::policy::room::Transcription;
use crate::bridge::served::limits::Limit;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::texts::catalogue::{Language, words};
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::matrix::http::client;

const MAX_BYTES: usize = 10 << 20;
const MAX_MILLIS: u64 = 10 * 60_000;
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub enum VoiceError {
    TooLong,
    TooMany,
    Download,
    Key,
    Unreachable,
    Certificate,
    Status(u16),
    NoTranscript,
    Timeout,
    Silent,
}

impl VoiceError {
    /// What the room is told. It never holds the service's text.
    pub fn words(&self, language: Language) -> String {
        let why = match *self {
            Self::TooLong => words!(language, "voice-too-long"),
            Self::TooMany => words!(language, "voice-too-many"),
            Self::Download => words!(language, "voice-download"),
            Self::Key => words!(language, "voice-key"),
            Self::Unreachable => words!(language, "voice-unreachable"),
            Self::Certificate => words!(language, "voice-certificate"),
            Self::Status(status) => words!(language, "voice-status", meaning = meaning(status), status = status),
            Self::NoTranscript => words!(language, "voice-no-transcript"),
            Self::Timeout => words!(language, "voice-timeout"),
            Self::Silent => words!(language, "voice-silent"),
        };
        words!(language, "not-transcribed", why = why)
    }
}

fn meaning(status: u16) -> &'static str {
    match status {
        401 | 403 => "key",
        402 => "payment",
        404 | 405 => "address",
        413 => "size",
        415 => "format",
        429 => "rate",
        400..500 => "refusal",
        _ => "other",
    }
}

impl From<MatrixError> for VoiceError {
    fn from(error: MatrixError) -> Self {
        match error {
            MatrixError::Certificate => Self::Certificate,
            MatrixError::TooLarge => Self::NoTranscript,
            _ => Self::Unreachable,
        }
    }
}

/// The voice note as a text message in its place.
pub async fn transcribe(
    room: &ServedRoom,
    service: &Transcription,
    event: &Event,
    message: &Message<'_>,
) -> Result<Event, VoiceError> {
    let info = &event.content["info"];
    if info["duration"].as_u64() > Some(MAX_MILLIS) || info["size"].as_u64() > Some(MAX_BYTES as u64) {
        return Err(VoiceError::TooLong);
    }
    let is_guest = !room.policy().is_approver(&event.sender);
    if is_guest && !room.limits.admit(Limit::GuestVoiceNote, event.sender.as_str(), Some(event.id.as_str())) {
        return Err(VoiceError::TooMany);
    }
    let fetch = async {
        let audio = room.open.client().download(&event.content, MAX_BYTES).await;
        let audio = audio.map_err(|error| {
            if matches!(error, MatrixError::TooLarge) { VoiceError::TooLong } else { VoiceError::Download }
        })?;
        let key = room.context.credential_store.transcription_key().await.or(Err(VoiceError::Key))?;
        let media_type = info["mimetype"].as_str().unwrap_or_default();
        at_either_address(&service.url, |url| request(url, &service.model, key.as_deref(), &audio, media_type)).await
    };
    let words = tokio::time::timeout(TIMEOUT, fetch).await.or(Err(VoiceError::Timeout))??;
    if words.trim().is_empty() {
        return Err(VoiceError::Silent);
    }
    let body = format!("{}\n{words}", message.text);
    Ok(event.with_content(json!({"msgtype": "m.text", "body": body.trim(), "m.mentions": event.content["m.mentions"]})))
}

/// The setting is the base of an OpenAI-style API, or else the whole address. Only the service can say which.
async fn at_either_address<Asked: Future<Output = Result<String, VoiceError>>>(
    given: &Url,
    ask: impl Fn(Url) -> Asked,
) -> Result<String, VoiceError> {
    let (path, mut extended) = (given.path().trim_end_matches('/'), given.clone());
    if path.ends_with("/audio/transcriptions") {
        return ask(extended).await;
    }
    if let Ok(mut segments) = extended.path_segments_mut() {
        segments.pop_if_empty().extend(["audio", "transcriptions"]);
    }
    // The path of whisper.cpp's server.
    let is_likely_whole = path.ends_with("/inference");
    let (first, second) = if is_likely_whole { (given.clone(), extended) } else { (extended, given.clone()) };
    match ask(first).await {
        Err(VoiceError::Status(404 | 405)) => ask(second).await,
        Err(error) if is_likely_whole => ask(second).await.or(Err(error)),
        answer => answer,
    }
}

async fn request(
    url: Url,
    model: &str,
    key: Option<&str>,
    audio: &[u8],
    media_type: &str,
) -> Result<String, VoiceError> {
    // Services go by the file's name, and the sender's is not passed on.
    let extension = match media_type.split(';').next().unwrap_or_default().trim() {
        "audio/mpeg" => "mp3",
        "audio/mp4" | "audio/aac" | "audio/x-m4a" => "m4a",
        "audio/webm" => "webm",
        "audio/wav" | "audio/x-wav" => "wav",
        _ => "ogg",
    };
    let form = Form::new()
        .text("model", model.to_owned())
        .part("file", Part::bytes(audio.to_vec()).file_name(format!("voice.{extension}")));
    let mut request = client::client()?.post(url).multipart(form);
    if let Some(key) = key {
        request = request.bearer_auth(key);
    }
    let mut response = request.send().await.map_err(MatrixError::from)?;
    if !response.status().is_success() {
        return Err(VoiceError::Status(response.status().as_u16()));
    }
    let answer: Value =
        serde_json::from_slice(&client::body(&mut response, MAX_ANSWER_BYTES).await?).unwrap_or_default();
    answer["text"].as_str().map(str::to_owned).ok_or(VoiceError::NoTranscript)
}
