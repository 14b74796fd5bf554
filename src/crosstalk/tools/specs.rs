//! The two tools as the model sees them, built on whatever schema the stock tools have on this host.

use serde_json::{Value, json};

use crate::dsh::tool::ToolSpec;

pub const LIST: &str = "list_agents";
pub const SEND: &str = "send_message";
pub const NAMES: [&str; 2] = [LIST, SEND];

/// The stock tool of the same name, which some presets lack.
pub struct Stock {
    pub description: String,
    pub parameters: Value,
}

impl Stock {
    /// The argument that names a subagent. Its key differs between DSH releases.
    pub fn target_key(&self) -> Option<&str> {
        self.parameters["required"].as_array()?.iter().filter_map(Value::as_str).find(|key| *key != "message")
    }

    /// `arguments` less the options that only we define, which the stock tool might refuse.
    pub fn own_arguments(&self, mut arguments: Value) -> Value {
        if let Some(arguments) = arguments.as_object_mut() {
            let is_ours = |key: &str| key == "scope" || key == "name" || send_properties().get(key).is_some();
            arguments.retain(|key, _| !is_ours(key) || self.parameters["properties"].get(key).is_some());
        }
        arguments
    }

    /// The arguments that list every subagent.
    pub fn whole_tree(&self) -> Value {
        self.own_arguments(json!({"scope": "descendants"}))
    }
}

/// A name alone is a search among the peers.
pub fn lists_peers(arguments: &Value) -> bool {
    match arguments["scope"].as_str() {
        None => arguments["name"].as_str().is_some_and(|name| !name.is_empty()),
        Some(scope) => matches!(scope, "peers" | "all"),
    }
}

fn send_properties() -> Value {
    json!({
        "to": {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}],
            "description": "Peer names, or a subagent ID."},
        "waitSeconds": {"type": "integer", "description": "Wait for the answer, up to 3600."},
        "replyTo": {"type": "string", "description": "The peer message answered."},
        "status": {"type": "string", "enum": ["progress", "done", "failed", "declined"]},
        "message": {"type": "string"},
        "summary": {"type": "string", "description": "Short recap."},
    })
}

pub fn spec(name: &str, stock: Option<&Stock>) -> ToolSpec {
    let mut properties =
        stock.and_then(|stock| stock.parameters["properties"].as_object().cloned()).unwrap_or_default();
    let (ours, required): (&str, &[&str]) = if name == LIST {
        let scope = properties.entry("scope").or_insert(json!({"type": "string"}));
        let mut scopes = scope["enum"].as_array().cloned().unwrap_or_default();
        scopes.extend(["peers".into(), "all".into()]);
        let stock_help = scope["description"].as_str().unwrap_or_default();
        scope["description"] = format!("{stock_help} all adds peers.").trim().into();
        scope["enum"] = scopes.into();
        properties.insert("name".into(), json!({"type": "string"}));
        ("Scope `peers`: other DSH sessions.", &[])
    } else {
        properties.extend(send_properties().as_object().cloned().unwrap_or_default());
        let ours =
            "With `to`, opens a turn in a peer; its answer comes as a later turn. Never repeat a queued or held send.";
        (ours, if stock.is_some() { &["message"] } else { &["to", "message"] })
    };
    ToolSpec {
        name: name.to_owned(),
        description: stock.map_or_else(|| ours.to_owned(), |stock| format!("{}\n\n{ours}", stock.description)),
        parameters: json!({"type": "object", "properties": properties, "required": required}),
        // The stock tool's value passes through, and its shape differs between releases.
        output: json!({"description": "The stock tool's result, a list of peers, or a report of the send."}),
        ask: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stock_target_is_read_from_the_live_schema() {
        for key in ["subagent_id", "agent_id", "agent"] {
            let parameters = json!({"properties": {key: {}, "message": {}}, "required": [key, "message"]});
            let stock = Stock { description: String::new(), parameters };
            assert_eq!(stock.target_key(), Some(key));
            assert_eq!(
                stock.own_arguments(json!({key: "a", "message": "m", "summary": "s"})),
                json!({key: "a", "message": "m"})
            );
            assert!(spec(SEND, Some(&stock)).parameters["properties"].get(key).is_some());
        }
    }

    #[test]
    fn a_stock_list_with_no_scope_is_given_none() {
        let stock = Stock { description: String::new(), parameters: json!({"properties": {}}) };
        assert_eq!(stock.whole_tree(), json!({}));
        assert_eq!(spec(LIST, Some(&stock)).parameters["properties"]["scope"]["enum"], json!(["peers", "all"]));
    }
}
