//! `!away` and `!away off`.

use super::call::{Call, Done, say};
use crate::bridge::conversation::desk::end_away;
use crate::bridge::error::Result;
use crate::bridge::served::away::{self, Away};
use crate::bridge::texts::catalogue::words;
use crate::rights::Asker;

pub async fn begin(call @ Call { rooms, room, language, .. }: Call<'_>) -> Result<Done> {
    if let Some(refusal) = room.refuses_desk() {
        return say(words!(language, refusal));
    }
    let (state, asker) = (&room.context.away, Asker { chat: room.own_chat.id, ..call.asker(&"".into()) });
    if state.get().is_some_and(|before| before.asker.chat != asker.chat) {
        end_away(rooms).await?;
    }
    let away =
        Away { asker, turns: state.get().map(|before| before.turns).unwrap_or_default(), taken_back: Vec::new() };
    state.0.send_replace(Some(away.clone()));
    room.open.journal().write(move |tables| tables.set(away::KEY, &away)).await?;
    say(words!(language, "away-on"))
}

pub async fn end(Call { rooms, language, .. }: Call<'_>) -> Result<Done> {
    end_away(rooms).await?;
    say(words!(language, "away-off"))
}
