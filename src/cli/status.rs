//! `dsh-parley status`: the running bridge's status as findings.

use std::path::Path;

use serde_json::{Value, json};

use super::findings::{Finding, Level, plain, report, words};
use super::host::{self, NoStatus};
use super::output::Output;
use crate::bridge::scripts::folder::{Folder, SET_ASIDE};
use crate::bridge::status::codes::Detail;
use crate::files;
use crate::support::rfc3339;

const COUNTERS: [(&str, &str); 6] = [
    ("waiting", "waiting"),
    ("sendsPending", "sends pending"),
    ("undecrypted", "awaiting keys"),
    ("undecryptable", "undecryptable"),
    ("setAside", "set aside"),
    ("sendsUnknown", "sends unknown"),
];

pub async fn run(state: &Path) -> Output {
    let (findings, bridge) = examine(state).await;
    report(&findings, bridge)
}

pub async fn examine(state: &Path) -> (Vec<Finding>, Option<Value>) {
    let folder = Folder::within(state);
    let (mut findings, status) = match host::status(&folder).await {
        Ok(status) => (describe(&status), Some(status)),
        Err(NoStatus::Stopped) if !state.exists() => {
            (vec![Finding::new("bridge", Level::Ok, "Matrix is not set up. The Parley card in DSH does that.")], None)
        }
        Err(NoStatus::DiskFull) => (vec![disk_full("bridge")], None),
        Err(error) => (vec![Finding::new("bridge", Level::Problem, error.to_string())], None),
    };
    let (waiting, refused) =
        (folder.waiting().len(), files::names(&folder.requests()).filter(|name| name.ends_with(SET_ASIDE)).count());
    if waiting + refused > 0 {
        let text = format!(
            "{waiting} from scripts are waiting and {refused} were not sent, in {}",
            folder.requests().display()
        );
        findings.push(Finding::new("posts", Level::Warning, text));
    }
    (findings, status)
}

pub fn disk_full(check: &'static str) -> Finding {
    Finding::coded(check, Level::Problem, "", ("details", &json!(Detail::DiskFull)), &Value::Null)
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Why the bridge or a room is not simply working, if that is so.
fn fault(check: &'static str, subject: &str, status: &Value) -> Option<Finding> {
    let level = if status["state"] == "bound" && status["detail"] != "invalid-settings" {
        Level::Warning
    } else {
        Level::Problem
    };
    match (&status["detail"], status["state"].as_str()) {
        (Value::Null, Some("bound")) => None,
        (Value::Null, Some("connecting")) => {
            Some(Finding::coded(check, Level::Warning, subject, ("states", &status["state"]), status))
        }
        (Value::Null, _) => Some(Finding::coded(check, level, subject, ("states", &status["state"]), status)),
        (detail, _) => Some(Finding::coded(check, level, subject, ("details", detail), status)),
    }
}

fn describe(status: &Value) -> Vec<Finding> {
    let mut findings = vec![Finding::new("bridge", Level::Ok, "DSH is running")];
    findings.extend(status["userId"].as_str().map(|user_id| Finding::new("account", Level::Ok, user_id)));
    let is_rooms_own =
        |room: &Value| room["main"] == true && room["state"] == status["state"] && room["detail"] == status["detail"];
    if let Some(fault) = fault("account", "", status).filter(|_| !each(&status["rooms"]).any(is_rooms_own)) {
        let fault = fault.and("/field", &json!({"key": status["field"]}), status["field"].is_string());
        let is_missing_room = status["field"] == "roomId" && status["state"] == "missing-settings";
        findings.push(fault.and("/suggestion", status, status["suggestion"].is_string()).and(
            "/quotes",
            status,
            is_missing_room,
        ));
    }
    for warning in each(&status["warnings"]) {
        let suggests = warning["suggestion"].is_string() && warning["kind"] != "misspelt";
        let level = if warning["kind"] == "unparsable" { Level::Problem } else { Level::Warning };
        findings.push(Finding::coded("settings", level, "", ("warnings", &warning["kind"]), warning).and(
            "/suggestion",
            warning,
            suggests,
        ));
    }
    findings.extend(describe_device(&status["device"]));
    findings.extend(each(&status["rooms"]).flat_map(describe_room));
    for invitation in each(&status["invitations"]) {
        let text =
            format!("{} from {} waits on the Parley card", plain(&invitation["roomId"]), plain(&invitation["inviter"]));
        findings.push(Finding::new("invitation", Level::Ok, text));
    }
    let owners = each(&status["owners"]).map(|owner| (&owner["userId"], &owner["proof"]["doubt"]));
    let mut doubted: Vec<_> = each(&status["doubted"]).map(|user| (&user["userId"], &user["doubt"])).collect();
    doubted.extend(
        owners
            .filter(|(id, doubt)| doubt.is_string() && doubted.iter().all(|(known, _)| known != id))
            .collect::<Vec<_>>(),
    );
    for (user_id, doubt) in doubted {
        findings.push(Finding::coded(
            "proof",
            Level::Warning,
            &format!("{}: ", plain(user_id)),
            ("doubts", doubt),
            status,
        ));
    }
    for ignored in each(&status["ignored"]) {
        let [user_id, room_id, count] = ["userId", "roomId", "count"].map(|key| plain(&ignored[key]));
        let subject = format!(
            "{user_id} in {room_id} ({count}, last at {}): ",
            rfc3339(ignored["lastAt"].as_i64().unwrap_or_default())
        );
        findings.push(Finding::coded("ignored", Level::Ok, &subject, ("ignored", &ignored["reason"]), ignored));
    }
    match &status["remote"] {
        Value::Null => {}
        remote if remote["detail"].is_null() => {
            let others = each(&remote["machines"]).map(plain).collect::<Vec<_>>().join(", ");
            findings.push(Finding::new(
                "machines",
                Level::Ok,
                format!("this is {}; others: {others}", plain(&remote["machine"])),
            ));
        }
        remote => findings.push(Finding::coded("machines", Level::Problem, "", ("details", &remote["detail"]), remote)),
    }
    findings
}

fn describe_device(device: &Value) -> Option<Finding> {
    let subject = format!("{}: ", device["id"].as_str()?);
    let level = if device["signed"] == true { Level::Warning } else { Level::Problem };
    let (level, text) = match (device["fingerprint"].is_string(), device["signed"] == true) {
        _ if device["recovery"].is_string() => {
            return Some(Finding::coded("device", level, &subject, ("recovery", &device["recovery"]), device));
        }
        (false, _) => (Level::Ok, "it has needed no keys yet".to_owned()),
        (true, true) => (Level::Ok, "signed".to_owned()),
        (true, false) => (level, words("/unsigned", device)),
    };
    Some(Finding::new("device", level, subject + text.as_str()))
}

fn describe_room(room: &Value) -> Vec<Finding> {
    let subject = format!("{} ({}): ", plain(&room["name"]), plain(&room["roomId"])).trim_start().to_owned();
    let flags = ["main", "private", "encrypted"].into_iter().filter(|flag| room[flag] == true).map(str::to_owned);
    let counted = COUNTERS
        .into_iter()
        .filter(|(key, _)| room["counters"][key] != 0)
        .map(|(key, what)| format!("{} {what}", room["counters"][key]));
    let conversation = room["title"].as_str().map(|title| format!("conversation “{title}”"));
    let facts: Vec<String> =
        flags.chain([format!("{} members", room["memberCount"])]).chain(conversation).chain(counted).collect();
    let unreadable = each(&room["unreadable"])
        .map(|it| Finding::coded("room", Level::Warning, &subject, ("unreadable", &it["reason"]), it));
    [Finding::new("room", Level::Ok, format!("{subject}{}", facts.join(", ")))]
        .into_iter()
        .chain(fault("room", &subject, room))
        .chain(unreadable)
        .collect()
}
