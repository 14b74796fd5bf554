//! The commands that change a chat's present conversation.

use super::call::{Call, Done, say};
use crate::bridge::conversation::{audience, choice, notes};
use crate::bridge::error::{Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::commands as texts;
use crate::dsh::control::{Model, ModelChoice};
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::RenameError;
use crate::journal::record::Record;
use crate::text;

const MAX_MODELS: usize = 40;

pub async fn steer(Call { room, chat, record, words, .. }: Call<'_>) -> Result<Done> {
    let Some(handoff) = room.handoff(chat).filter(Handoff::is_busy) else { return say(texts::NO_TURN) };
    let taken = notes::steer(room, &handoff, Record { text: words.to_owned(), ..record.clone() }).await;
    say(if taken { texts::STEERED } else { texts::NOT_STEERED })
}

pub async fn rename(Call { room, chat, words, .. }: Call<'_>) -> Result<Done> {
    let conversations = &room.context.conversations;
    let Some(peers) = conversations.peers() else { return say(texts::NO_NAMES) };
    let name = room.session_id(chat).ok_or(RenameError::Unknown).and_then(|id| match words {
        "" => conversations.tracker(id.as_str(), |tracker| tracker.name.clone()).flatten().ok_or(RenameError::Unknown),
        _ => peers.rename(&id, words),
    });
    say(name.map_or_else(|error| error.to_string(), |name| texts::called(&name)))
}

pub async fn compact(Call { room, chat, .. }: Call<'_>) -> Result<Done> {
    let Some(handoff) = room.handoff(chat).filter(|_| !chat.stored().state.new) else {
        return say(texts::NOTHING_TO_COMPACT);
    };
    while handoff.is_busy() {
        handoff.free().await;
    }
    match room.context.host.control.compact.call(handoff.session_id().to_string()).await {
        Ok(said) => say(text::line(&said, 300)),
        Err(error) => {
            tracing::warn!("DSH did not compact {}: {error}", handoff.session_id());
            say(texts::NOT_COMPACTED)
        }
    }
}

pub async fn choose_model(Call { room, chat, words: name, .. }: Call<'_>) -> Result<Done> {
    audience::leave_if_barred(room, chat, room.place(chat)).await?;
    let Some(handoff) = choice::conversation(room, chat).await? else { return say(texts::NO_CONVERSATION) };
    let (control, session_id) = (&room.context.host.control, handoff.session_id().to_string());
    let models = control.models.call(session_id.clone()).await.map_err(dsh(Detail::SessionInspectionFailed))?;
    let full = |model: &Model| text::line(&format!("{}/{}", model.provider, model.model), 200);
    let is_named = |it: &&Model| it.model.eq_ignore_ascii_case(name) || full(it).eq_ignore_ascii_case(name);
    let named: Vec<_> = models.available.iter().filter(is_named).collect();
    let [model] = named[..] else {
        let pending = chat.stored().state.model.map(|(provider, model)| Model { provider, model });
        let opening = match pending.or(models.current) {
            _ if named.len() > 1 => texts::SEVERAL_MODELS.to_owned(),
            _ if !name.is_empty() => texts::NO_SUCH_MODEL.to_owned(),
            Some(current) => texts::model_is(&full(&current)),
            None => texts::DEFAULT_MODEL.to_owned(),
        };
        let list: String = models.available.iter().take(MAX_MODELS).map(|model| format!("\n{}", full(model))).collect();
        return say(format!("{opening} {}{list}", texts::CHOOSE_MODEL));
    };
    let choice = ModelChoice { session_id, provider: model.provider.clone(), model: model.model.clone() };
    match control.select_model.call(choice).await {
        Ok(()) => Ok(Done { model: Some(model.clone()), ..say(texts::now_uses(&full(model)))? }),
        Err(error) => {
            tracing::warn!("DSH did not switch the model: {error}");
            say(texts::MODEL_NOT_CHOSEN)
        }
    }
}
