//! The text that the model reads for a result. The stock tool's part is left to the stock tool.

use napi_derive::napi;
use serde::Deserialize;
use serde_json::{Value, json};

use super::specs::{LIST, Stock, lists_peers};
use crate::crosstalk::peers::registry::{MAX_TITLE, Peer};
use crate::crosstalk::receive::label;
use crate::support::rfc3339;
use crate::text;

#[napi(object, object_from_js = false)]
#[derive(Debug, Default, PartialEq)]
pub struct Rendering {
    /// If set, the stock tool renders this first, as the result of `stock_arguments`.
    #[napi(ts_type = "unknown")]
    pub stock_value: Option<Value>,
    #[napi(ts_type = "unknown")]
    pub stock_arguments: Option<Value>,
    pub text: Option<String>,
}

/// The value of scope `all`. Some releases list subagents as an array, and some inside an object.
pub fn merge(mut stock: Value, peers: Value) -> Value {
    match (&mut stock, peers) {
        (Value::Array(rows), Value::Array(peers)) => rows.extend(peers),
        (Value::Object(fields), peers) => drop(fields.insert("peers".into(), peers)),
        _ => {}
    }
    stock
}

/// Undoes [`merge`].
fn part(mut value: Value) -> (Value, Vec<Value>) {
    let peers = match &mut value {
        Value::Array(rows) => rows.extract_if(.., |row| row["kind"] == "peer").collect(),
        Value::Object(fields) => {
            fields.remove("peers").and_then(|peers| serde_json::from_value(peers).ok()).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    (value, peers)
}

pub fn render(name: &str, mut arguments: Value, value: Value, stock: Option<&Stock>) -> Rendering {
    let ours = |text| Rendering { text: Some(text), ..Rendering::default() };
    let theirs =
        |arguments, value| Rendering { stock_value: Some(value), stock_arguments: Some(arguments), text: None };
    match (name, arguments["scope"].as_str(), stock) {
        (LIST, Some("all"), Some(stock)) => {
            let (subagents, peers) = part(value);
            Rendering { text: Some(format!("\n{}", peer_lines(&peers))), ..theirs(stock.whole_tree(), subagents) }
        }
        (LIST, ..) if stock.is_none() || lists_peers(&arguments) => ours(peer_lines(&part(value).1)),
        (LIST, ..) => theirs(arguments, value),
        (_, _, Some(stock)) if value.get("to").is_none() && value.get("results").is_none() => {
            if let (Some(key), Some(to)) = (stock.target_key(), arguments.get("to").filter(|to| !to.is_null()).cloned())
            {
                arguments[key] = to;
            }
            theirs(arguments, value)
        }
        _ => ours(match value["results"].as_array() {
            Some(reports) => reports.iter().map(describe_report).collect::<Vec<_>>().join("\n\n"),
            None => describe_report(&value),
        }),
    }
}

pub fn describe_report(report: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let id = report["messageId"].as_str().map(|id| format!(" {id}")).unwrap_or_default();
    let sent = format!(
        "{}: message{id} to {}; {}.",
        text(&report["status"]),
        text(&report["to"]),
        text(&report["reason"]).trim_end_matches('.')
    );
    let outcome = match report["outcome"].as_str() {
        Some("timeout") => " The wait timed out; a later answer arrives as a message.",
        Some("unanswered") => " The peer's turn ended with no answer.",
        _ => "",
    };
    let approval =
        if report["awaitingApproval"] == true { " The peer is waiting for a person's approval." } else { "" };
    let replies = report["replies"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|reply| label::labelled(&text(&reply["heading"]), &text(&reply["text"])));
    let ending = label::ending(&text(&report["to"]), report["finalText"].as_str(), report["failure"].as_str());
    [format!("{sent}{outcome}{approval}")].into_iter().chain(replies).chain(ending).collect::<Vec<_>>().join("\n\n")
}

fn peer_lines(rows: &[Value]) -> String {
    let more = rows.last().and_then(|last| last["more"].as_u64());
    let more = more.map(|more| format!("And {more} more. Give `name` a part of a name, title or folder to find one."));
    let peers = rows.iter().filter_map(|row| Peer::deserialize(row).ok());
    let lines: Vec<String> = peers.map(|peer| describe_peer(&peer)).chain(more).collect();
    if lines.is_empty() { "(no peers)".to_owned() } else { lines.join("\n") }
}

pub fn describe_peer(peer: &Peer) -> String {
    let status = json!(peer.status);
    let approval = if peer.awaiting_approval == Some(true) { ", waiting for a person's approval" } else { "" };
    let status = format!("{}{approval}", status.as_str().unwrap_or_default());
    let quoted = |what: &str, text: &Option<String>| {
        text.as_ref().map(|text| format!(", {what} \"{}\"", text::field(text, MAX_TITLE)))
    };
    let about: String = [quoted("title", &peer.title), quoted("room", &peer.room)].into_iter().flatten().collect();
    format!(
        "{} [{status}] — {} ({}, last active {}){about}",
        peer.name,
        peer.cwd,
        peer.reference,
        rfc3339(peer.last_activity)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_gives_the_stock_tool_back_its_own_value_in_either_shape() {
        let peers = json!([{"kind": "peer", "name": "api-teal", "ref": "ct-abcdef", "status": "idle", "cwd": "/api", "lastActivity": 0}]);
        let stock = Stock { description: String::new(), parameters: json!({"properties": {"scope": {}}}) };
        for subagents in [json!([{"kind": "child", "id": "a"}]), json!({"running": 0, "limit": 4, "agents": []})] {
            let rendering =
                render(LIST, json!({"scope": "all"}), merge(subagents.clone(), peers.clone()), Some(&stock));
            assert_eq!(rendering.stock_value, Some(subagents));
            assert_eq!(
                rendering.text.unwrap(),
                "\napi-teal [idle] — /api (ct-abcdef, last active 1970-01-01T00:00:00Z)"
            );
        }
    }
}
