//! The commands that change a chat's present conversation.

use super::call::{Call, Done, say};
use super::of_dsh;
use crate::bridge::conversation::{naming, notes};
use crate::bridge::error::{Result, dsh};
use crate::bridge::status::codes::Detail;
use crate::bridge::texts::catalogue::words;
use crate::dsh::control::{Model, ModelChoice};
use crate::dsh::handoff::Handoff;
use crate::dsh::peers::RenameError;
use crate::journal::database::Flush;
use crate::journal::record::Record;
use crate::text;

const MAX_MODELS: usize = 40;

pub async fn steer(Call { room, chat, record, words, language, .. }: Call<'_>) -> Result<Done> {
    let Some(handoff) = room.handoff(chat).filter(Handoff::is_busy) else { return say(words!(language, "no-turn")) };
    let taken = notes::steer(room, &handoff, Record { text: words.to_owned(), ..record.clone() }).await;
    say(words!(language, if taken { "steered" } else { "not-steered" }))
}

pub async fn rename(call @ Call { room, chat, words, language, .. }: Call<'_>) -> Result<Done> {
    let (context, id) = (&room.context, chat.id);
    let Some(peers) = context.conversations.peers() else { return say(words!(language, "no-names")) };
    let Some(session_id) = call.conversation().await? else { return say(words!(language, "no-conversation")) };
    peers.admit(&session_id).await;
    naming::follow(room, chat).await?;
    let name = match words {
        "" => context
            .conversations
            .tracker(session_id.as_str(), |it| it.name.clone())
            .flatten()
            .ok_or(RenameError::Unknown),
        _ => peers.rename(&session_id, words),
    };
    if let Some(name) = name.clone().ok().filter(|_| !words.is_empty()) {
        let named = Some((name, Some(session_id)));
        context.change_chat(chat, Flush::Now, move |tables| tables.change_chat(id, |it| it.peer_name = named)).await?;
        call.rooms.arranged.send_replace(());
    }
    say(match name {
        Ok(name) => words!(language, "called", name = name),
        Err(RenameError::Invalid) => words!(language, "name-invalid"),
        Err(RenameError::Taken) => words!(language, "name-taken"),
        Err(RenameError::Unknown | RenameError::NotStored) => words!(language, "name-not-stored"),
    })
}

pub async fn compact(call @ Call { room, chat, language, .. }: Call<'_>) -> Result<Done> {
    let Some(handoff) = room.handoff(chat).filter(|_| !chat.stored().state.new) else {
        return say(words!(language, "nothing-to-compact"));
    };
    while handoff.is_busy() {
        handoff.free().await;
    }
    of_dsh::run(call, "compact", "").await?.map_or_else(Ok, |ran| say(text::line(&ran.text.unwrap_or_default(), 300)))
}

pub async fn choose_model(call @ Call { room, chat, words: name, language, .. }: Call<'_>) -> Result<Done> {
    let Some(session_id) = call.conversation().await? else { return say(words!(language, "no-conversation")) };
    let (control, session_id) = (&room.context.host.control, session_id.to_string());
    let models = control.models.call(session_id.clone()).await.map_err(dsh(Detail::SessionInspectionFailed))?;
    let full = |model: &Model| text::line(&format!("{}/{}", model.provider, model.model), 200);
    let is_named = |it: &&Model| it.model.eq_ignore_ascii_case(name) || full(it).eq_ignore_ascii_case(name);
    let named: Vec<_> = models.available.iter().filter(is_named).collect();
    let [model] = named[..] else {
        let pending = chat.stored().state.model.map(|(provider, model)| Model { provider, model });
        let opening = match pending.or(models.current) {
            _ if named.len() > 1 => words!(language, "several-models"),
            _ if !name.is_empty() => words!(language, "no-such-model"),
            Some(current) => words!(language, "model-is", model = full(&current)),
            None => words!(language, "default-model"),
        };
        let list: String = models.available.iter().take(MAX_MODELS).map(|model| format!("\n{}", full(model))).collect();
        return say(language.sentences([Some(opening), Some(words!(language, "choose-model"))]) + list.as_str());
    };
    let choice = ModelChoice { session_id, provider: model.provider.clone(), model: model.model.clone() };
    match control.select_model.call(choice).await {
        Ok(()) => {
            Ok(Done { model: Some(model.clone()), ..say(words!(language, "model-chosen", model = full(model)))? })
        }
        Err(error) => {
            tracing::warn!("DSH did not switch the model: {error}");
            say(words!(language, "model-not-chosen"))
        }
    }
}
