//! Says whether a call is ours or the stock tool's, and lists peers.

use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Answer, Call, ToolError, delegate};
use super::specs;
use crate::crosstalk::peers::address;
use crate::crosstalk::service::Crosstalk;
use crate::crosstalk::store::identity::Ref;
use crate::dsh::tool;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListArguments {
    scope: Option<String>,
    #[serde(default)]
    name: String,
}

impl Crosstalk {
    pub async fn call_tool(&self, name: &str, mut arguments: Value, call: Call<'_>) -> Result<Answer, ToolError> {
        // Models fill in the options that they do not use with null.
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        match (name, &call.stock) {
            (specs::LIST, _) => self.list(arguments, &call),
            (_, Some(stock)) if arguments.get("to").is_none() => Ok(delegate(stock.own_arguments(arguments))),
            _ => self.send(tool::arguments(arguments).map_err(ToolError::Arguments)?, &call).await,
        }
    }

    fn list(&self, arguments: Value, call: &Call<'_>) -> Result<Answer, ToolError> {
        if let Some(stock) = call.stock.as_ref().filter(|_| !specs::lists_peers(&arguments)) {
            return Ok(delegate(stock.own_arguments(arguments)));
        }
        let ListArguments { scope, name } = tool::arguments(arguments).map_err(ToolError::Arguments)?;
        let own = Ref::of(call.session_id);
        let peers = || {
            let others = self.peers().into_iter().filter(|peer| peer.reference != own.as_str());
            let (listed, more) = address::shortlist(others.collect(), &name);
            let mut rows: Vec<_> = listed.iter().map(|peer| json!(peer)).collect();
            rows.last_mut().filter(|_| more > 0).into_iter().for_each(|last| last["more"] = more.into());
            json!(rows)
        };
        match (scope.as_deref(), &call.stock) {
            (Some("all"), Some(stock)) => Ok(Answer { value: Some(peers()), ..delegate(stock.whole_tree()) }),
            (Some("peers" | "all") | None, _) => Ok(Answer { value: Some(peers()), ..Answer::default() }),
            _ => {
                Err(ToolError::Arguments("scope must be peers or all, since this conversation has no subagents".into()))
            }
        }
    }
}
