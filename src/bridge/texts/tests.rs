use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_bundle::FluentResource;

use super::catalogue::{CHINESE, ENGLISH, Language, words};

fn name_at_start(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap()
}

/// The names that follow `mark`.
fn names_after<'a>(text: &'a str, mark: &str) -> BTreeSet<&'a str> {
    text.split(mark).skip(1).map(name_at_start).collect()
}

/// Each message's source, by its ID.
fn messages(catalogue: &str) -> BTreeMap<&str, String> {
    assert!(FluentResource::try_new(catalogue.into()).is_ok());
    let mut messages: Vec<(&str, String)> = Vec::new();
    for line in catalogue.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_once(" = ").filter(|_| !line.starts_with(' ')) {
            Some((id, text)) => messages.push((id, text.into())),
            None => messages.last_mut().unwrap().1 += line,
        }
    }
    let by_id = BTreeMap::from_iter(messages.clone());
    assert_eq!(by_id.len(), messages.len(), "an ID is used twice");
    by_id
}

fn source(folder: &Path) -> String {
    let read = |path: &Path| match path.file_name().unwrap().to_str().unwrap() {
        "tests" | "tests.rs" => String::new(),
        name if name.ends_with(".rs") => std::fs::read_to_string(path).unwrap(),
        _ if path.is_dir() => source(path),
        _ => String::new(),
    };
    folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn chinese_has_every_message_with_its_variables_and_its_cases() {
    let (english, chinese) = (messages(ENGLISH), messages(CHINESE));
    assert_eq!(Vec::from_iter(english.keys()), Vec::from_iter(chinese.keys()));
    for (id, text) in &chinese {
        assert_eq!(names_after(text, "$"), names_after(&english[id], "$"), "{id}");
        assert!(!text.is_ascii(), "{id} is not translated");
        // Chinese has no plural.
        if !english[id].contains("[one]") {
            assert_eq!(names_after(text, "  ["), names_after(&english[id], "  ["), "{id}");
        }
    }
}

#[test]
fn the_code_uses_every_message_and_no_other_and_gives_each_its_variables() {
    let (english, source) = (messages(ENGLISH), source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bridge")));
    for id in english.keys() {
        assert!(source.contains(&format!("\"{id}\"")), "{id} is not used");
    }
    for call in source.match_indices("words!(").map(|(at, opening)| &source[at + opening.len()..]) {
        let mut depth = 1;
        let end = call.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        let (_, arguments) = call[..end.unwrap()].split_once(',').unwrap();
        let Some(id) = arguments.trim_start().strip_prefix('"').map(name_at_start) else { continue };
        for variable in names_after(english.get(id).unwrap_or_else(|| panic!("{id} is missing")), "$") {
            assert!(arguments.contains(&format!(" {variable} = ")), "{id} is not given {variable}");
        }
    }
}

#[test]
fn a_value_stays_as_it_is() {
    assert_eq!(words!(Language::Chinese, "called", name = "{ $name } \"x\""), "此会话的名称是 { $name } \"x\"。");
}

#[test]
fn lengths_of_time() {
    for (seconds, english, chinese) in
        [(0, "0s", "0 秒"), (65, "1m 5s", "1 分钟 5 秒"), (3601, "1h", "1 小时"), (90_061, "1 day 1h", "1 天 1 小时")]
    {
        assert_eq!([Language::English, Language::Chinese].map(|it| it.duration(seconds, 2)), [english, chinese]);
    }
}
