//! Runs a Matrix tool by its name.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Invocation, ToolError};
use crate::bridge::conversation::specs;
use crate::dsh::tool;

fn parse<T: serde::de::DeserializeOwned>(arguments: Value) -> Result<T, ToolError> {
    tool::arguments(arguments).map_err(ToolError::Arguments)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoArguments {}

impl Invocation<'_> {
    pub async fn run(&self, name: &str, arguments: Value) -> Result<Value, ToolError> {
        self.check_ready()?;
        match name {
            specs::LIST_MEMBERS => self.list_members(parse(arguments)?),
            specs::READ_RECENT => self.unless_cancelled(self.read_recent(parse(arguments)?)).await,
            specs::SEND_MESSAGE => self.send_message(parse(arguments)?).await,
            specs::SEND_FILE => self.send_file(parse(arguments)?).await,
            specs::START_TASK if self.room.policy().has_named_threads() => self.start_task(parse(arguments)?).await,
            specs::REACT if self.room.policy().reactions => self.react(parse(arguments)?).await,
            specs::GET_ATTACHMENT if self.room.policy().attachments => {
                self.unless_cancelled(self.get_attachment(parse(arguments)?)).await
            }
            _ => Err(ToolError::Arguments("there is no such tool".into())),
        }
    }

    fn list_members(&self, _: NoArguments) -> Result<Value, ToolError> {
        Ok(json!({"members": self.open().room.state().roster.listed()}))
    }
}
