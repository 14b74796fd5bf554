//! What a command's function is given, and what it comes to.

use std::sync::Arc;

use crate::bridge::conversation::choice::Switch;
use crate::bridge::error::Result;
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::served::rooms::Rooms;
use crate::bridge::texts::catalogue::Language;
use crate::dsh::control::Model;
use crate::journal::chat::Moved;
use crate::journal::record::Record;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub rooms: &'a Rooms,
    pub room: &'a Arc<ServedRoom>,
    pub chat: &'a Arc<Chat>,
    /// The message that gave the command, and what follows its name there.
    pub record: &'a Record,
    pub words: &'a str,
    pub language: Language,
}

/// Only a command that runs in order may change anything here. Its changes commit together with its answer.
#[derive(Default)]
pub struct Done {
    /// Empty if something else gives the answer.
    pub text: String,
    /// The same as HTML, from a command that acts at once.
    pub html: Option<String>,
    pub switch: Option<Switch>,
    pub moved: Option<Moved>,
    pub model: Option<Model>,
    /// The room's present members may hear the conversation that `switch` leads to.
    pub shared: bool,
}

pub fn say(text: impl Into<String>) -> Result<Done> {
    Ok(Done { text: text.into(), ..Done::default() })
}
