//! Turns a voice note into text, by an OpenAI-style transcription service. The room waits meanwhile, to keep its order.

use std::time::Duration;

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use super::limits::Limit;
use super::served::ServedRoom;
use crate::bridge::config::room::Transcription;
use crate::matrix::error::MatrixError;
use crate::matrix::events::event::Event;
use crate::matrix::events::message::Message;
use crate::matrix::http::client;

const MAX_BYTES: usize = 10 << 20;
const MAX_MILLIS: u64 = 10 * 60_000;
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// `Display` is what the room is told. It never holds the service's text.
#[derive(Debug, thiserror::Error)]
pub enum VoiceError {
    #[error("it is longer than 10 minutes or larger than 10 MiB")]
    TooLong,
    #[error("a guest's are limited to 20 an hour")]
    TooMany,
    #[error("it could not be downloaded")]
    Download,
    #[error("the transcription service failed or rejected its key")]
    Service,
    #[error("that took more than a minute")]
    Timeout,
    #[error("no words were heard in it")]
    Silent,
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
    let is_guest = !room.settings().is_approver(&event.sender);
    if is_guest && !room.limits.admit(Limit::GuestVoiceNote, event.sender.as_str(), Some(event.id.as_str())) {
        return Err(VoiceError::TooMany);
    }
    let fetch = async {
        let audio = room.open.client().download(&event.content, MAX_BYTES).await;
        let audio = audio.map_err(|error| {
            if matches!(error, MatrixError::TooLarge) { VoiceError::TooLong } else { VoiceError::Download }
        })?;
        let key = room.context.credential_store.transcription_key().await.or(Err(VoiceError::Service))?;
        request(service, key, audio, info["mimetype"].as_str().unwrap_or_default()).await.ok_or(VoiceError::Service)
    };
    let words = tokio::time::timeout(TIMEOUT, fetch).await.or(Err(VoiceError::Timeout))??;
    if words.trim().is_empty() {
        return Err(VoiceError::Silent);
    }
    let body = format!("{}\n{words}", message.text);
    Ok(event.with_content(json!({"msgtype": "m.text", "body": body.trim(), "m.mentions": event.content["m.mentions"]})))
}

async fn request(service: &Transcription, key: Option<String>, audio: Vec<u8>, media_type: &str) -> Option<String> {
    let mut url = service.url.clone();
    if !url.path().trim_end_matches('/').ends_with("/audio/transcriptions") {
        url.path_segments_mut().ok()?.pop_if_empty().extend(["audio", "transcriptions"]);
    }
    // Services go by the file's name, and the sender's is not passed on.
    let extension = match media_type.split(';').next()?.trim() {
        "audio/mpeg" => "mp3",
        "audio/mp4" | "audio/aac" | "audio/x-m4a" => "m4a",
        "audio/webm" => "webm",
        "audio/wav" | "audio/x-wav" => "wav",
        _ => "ogg",
    };
    let form = Form::new()
        .text("model", service.model.clone())
        .part("file", Part::bytes(audio).file_name(format!("voice.{extension}")));
    let mut request = client::client().ok()?.post(url).multipart(form);
    if let Some(key) = key {
        request = request.bearer_auth(key);
    }
    let answer: Value = serde_json::from_slice(&client::fetch(request, MAX_ANSWER_BYTES).await.ok()?).ok()?;
    answer["text"].as_str().map(str::to_owned)
}
