//! What a member has sent, as words and a file.

use std::borrow::Cow;

use ruma::{OwnedEventId, UserId};
use serde_json::Value;

use super::event::{Event, MESSAGE, event_id};
use super::links;
use crate::matrix::address;
use crate::text;

const MAX_POLL_ANSWERS: usize = 20;
/// MSC4274's names for a gallery, and its bound.
const GALLERY: [&str; 2] = ["dm.filament.gallery", "m.gallery"];
const MAX_GALLERY_ITEMS: usize = 60;
const MAX_LINKS_LENGTH: usize = 4000;

#[derive(Debug)]
pub struct Message<'a> {
    /// The plain body less a reply's fallback quote, a file's caption, or the words for a place or a poll.
    pub text: Cow<'a, str>,
    /// It is an ordinary text message.
    pub is_text: bool,
    /// Of a gallery, the first.
    pub file: Option<File>,
    pub reply_to: Option<OwnedEventId>,
    /// The root of its thread.
    pub thread: Option<OwnedEventId>,
    /// Set even where the thread names no valid root.
    pub threaded: bool,
    content: &'a Value,
}

/// As its sender describes it.
#[derive(Debug)]
pub struct File {
    pub name: String,
    pub media_type: String,
    pub size: Option<u64>,
}

impl File {
    fn describe(name: &str, info: &Value) -> Self {
        let media_type = text::line(info["mimetype"].as_str().unwrap_or("application/octet-stream"), 100);
        Self { name: text::line(name, 255), media_type, size: info["size"].as_u64().filter(|size| *size < 1 << 53) }
    }

    fn of_item(item: &Value) -> Self {
        Self::describe(item["filename"].as_str().or(item["body"].as_str()).unwrap_or("file"), &item["info"])
    }
}

impl<'a> Message<'a> {
    /// `None` for a notice, an edit, a bridge's own post or empty text.
    pub fn of(event: &'a Event) -> Option<Self> {
        let is_notice = matches!(event.content["msgtype"].as_str(), Some("m.notice" | "m.server_notice"));
        Self::quotable(event).filter(|_| event.own_post_mark().is_none() && !is_notice)
    }

    /// Notices and bridges' own posts too.
    pub fn quotable(event: &'a Event) -> Option<Self> {
        let (content, relation) = (&event.content, &event.content["m.relates_to"]);
        if event.state_key.is_some() || relation["rel_type"] == "m.replace" {
            return None;
        }
        let threaded = relation["rel_type"] == "m.thread";
        let quoted = event_id(&relation["m.in_reply_to"]);
        let body = content["body"].as_str().map(|body| if quoted.is_some() { without_fallback(body) } else { body });
        let words = body.filter(|body| !body.trim().is_empty());
        let kind = if event.kind == MESSAGE { content["msgtype"].as_str()? } else { &event.kind };
        let (text, file): (Cow<'_, str>, _) = match (event.kind == MESSAGE, kind) {
            (true, "m.text" | "m.notice") => (words?.into(), None),
            (true, "m.emote") => (format!("/me {}", words?).into(), None),
            (true, "m.location") if content["geo_uri"].is_string() => {
                (format!("Location: {} ({})", words.unwrap_or_default(), content["geo_uri"].as_str()?).into(), None)
            }
            (true, "m.image" | "m.file" | "m.audio" | "m.video") => {
                // The body is a caption only where the file has another name.
                let (body, name) = (body?, content["filename"].as_str().or(body)?);
                (if name == body { "" } else { body }.into(), Some(File::describe(name, &content["info"])))
            }
            (true, _) if !gallery(content).is_empty() => {
                (words.unwrap_or_default().into(), gallery(content).first().map(File::of_item))
            }
            // Its body is for clients that cannot verify, and we can.
            (true, "m.key.verification.request") => return None,
            (true, _) => (words?.into(), None),
            (false, "m.sticker") => {
                (format!("Sticker: {}", body?).into(), Some(File::describe("sticker", &content["info"])))
            }
            (false, "org.matrix.msc3381.poll.start") => (poll(&content[kind])?.into(), None),
            (false, "m.poll.start") => (poll(&content["m.poll"])?.into(), None),
            _ => return None,
        };
        Some(Self {
            text,
            is_text: kind == "m.text",
            file,
            threaded,
            thread: event.thread(),
            // For clients without threads, each thread message claims to reply to the one before it.
            reply_to: quoted.filter(|_| !threaded || relation["is_falling_back"] != true),
            content,
        })
    }

    /// A client that writes `m.mentions` means no other mention. An older one writes only a link.
    pub fn mentions(&self, user_id: &UserId) -> bool {
        match self.content.get("m.mentions") {
            Some(mentions) => {
                mentions["user_ids"].as_array().is_some_and(|ids| ids.iter().any(|id| id == user_id.as_str()))
            }
            None => self.link_text(user_id).is_some(),
        }
    }

    /// Whether it mentions anyone but its `sender`.
    pub fn mentions_others(&self, sender: &UserId) -> bool {
        self.content["m.mentions"]["user_ids"].as_array().is_some_and(|ids| ids.iter().any(|id| id != sender.as_str()))
    }

    /// Its file of that number, from 1, and the content that says where that is.
    pub fn item(self, number: usize) -> Option<(File, &'a Value)> {
        match gallery(self.content) {
            [] => self.file.filter(|_| number == 1).map(|file| (file, self.content)),
            items => items.get(number.checked_sub(1)?).map(|item| (File::of_item(item), item)),
        }
    }

    /// A line for each address that only its HTML has, within `limit`.
    pub fn links(&self, limit: usize) -> String {
        self.content["formatted_body"].as_str().map(|html| links::lines(html, &self.text, limit)).unwrap_or_default()
    }

    /// Adds to words of this message what its plain text leaves out: a gallery's files, and if wanted its links.
    pub fn complete(&self, words: &mut String, with_links: bool) {
        let links = if with_links { self.links(MAX_LINKS_LENGTH) } else { String::new() };
        let items = gallery(self.content).iter().map(File::of_item).zip(1..).map(|(file, number)| {
            format!("\nGallery item {number}: {} ({})", text::line(&file.name, 80), file.media_type)
        });
        let lines: String = [links].into_iter().chain(items).collect();
        words.push_str(if words.is_empty() { lines.trim_start() } else { &lines });
    }

    /// What the HTML shows for its first link to the user, which is also what the plain body has in that place.
    pub fn link_text(&self, user_id: &UserId) -> Option<&'a str> {
        let html = self.content["formatted_body"].as_str()?;
        let own = html.rsplit_once("</mx-reply>").map_or(html, |(_, own)| own);
        own.split("<a ").skip(1).find_map(|link| {
            let (tag, rest) = link.split_once('>')?;
            let target = tag.split_once("href=")?.1.split(['"', '\'']).nth(1)?;
            rest.split('<').next().filter(|_| is_link_to(target, user_id))
        })
    }

    /// A recording made in the client, as opposed to an audio file.
    pub fn is_voice(&self) -> bool {
        self.content["msgtype"] == "m.audio"
            && ["org.matrix.msc3245.voice", "m.voice"].iter().any(|key| self.content[key].is_object())
    }
}

pub fn is_link_to(target: &str, user_id: &UserId) -> bool {
    (target.starts_with("https://matrix.to/") || target.starts_with("matrix:"))
        && address::user_id(target).as_deref() == Some(user_id.as_str())
}

/// Empty unless the content is a gallery.
fn gallery(content: &Value) -> &[Value] {
    let items = content["itemtypes"].as_array().filter(|_| GALLERY.iter().any(|name| content["msgtype"] == *name));
    items.map_or(&[], |items| &items[..items.len().min(MAX_GALLERY_ITEMS)])
}

/// In the form that clients send today, or in that of the proposal's final text.
fn poll(poll: &Value) -> Option<String> {
    let words = |part: &Value| {
        let forms = [&part["org.matrix.msc1767.text"], &part["m.text"][0]["body"], &part["body"]];
        forms.into_iter().find_map(Value::as_str).map(|words| text::line(words, 500))
    };
    let answers = poll["answers"].as_array()?.iter().take(MAX_POLL_ANSWERS).filter_map(words);
    let answers: String = answers.zip(1..).map(|(answer, number)| format!("\n{number}. {answer}")).collect();
    Some(format!("Poll: {}{answers}", words(&poll["question"])?))
}

/// A fallback opens with the quoted sender's ID. Any other quote is the member's own writing.
fn without_fallback(body: &str) -> &str {
    if !body.starts_with("> <@") && !body.starts_with("> * <@") {
        return body;
    }
    let quoted: usize = body.split_inclusive('\n').take_while(|line| line.starts_with('>')).map(str::len).sum();
    let rest = &body[quoted..];
    rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest)
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::matrix::events::event::SEND_ID;
    use crate::testing::seeded;

    pub fn event(content: Value) -> Event {
        let event = json!({"type": "m.room.message", "event_id": "$e", "sender": "@ann:hs.test", "content": content});
        Event::from_value(event).unwrap()
    }

    #[test]
    fn text_and_any_unknown_type_are_read_by_their_body() {
        let reply = json!({"m.in_reply_to": {"event_id": "$t"}});
        for (content, expected) in [
            (json!({"msgtype": "m.text", "body": "hi", "format": "org.matrix.custom.html"}), Some("hi")),
            (json!({"msgtype": "m.text", "body": "hi", "m.mentions": null, "m.relates_to": 7}), Some("hi")),
            (json!({"msgtype": "m.text", "body": "> <@a:b> q\n> r\n\n  tea", "m.relates_to": reply}), Some("  tea")),
            (
                json!({"msgtype": "m.text", "body": "> my own quote\n\nyes", "m.relates_to": reply}),
                Some("> my own quote\n\nyes"),
            ),
            (json!({"msgtype": "m.text", "body": "> <@a:b> q\n\ntea"}), Some("> <@a:b> q\n\ntea")),
            (json!({"msgtype": "m.text", "body": " \n"}), None),
            (json!({"msgtype": "m.text", "body": 7}), None),
            (json!({"msgtype": "m.notice", "body": "hi"}), None),
            (json!({"msgtype": "m.image", "body": "a.png"}), None),
            (json!({"msgtype": "m.text", "body": "* hi", "m.relates_to": {"rel_type": "m.replace"}}), None),
            (json!({"msgtype": "m.text", "body": "hi", "m.relates_to": {"rel_type": "m.thread"}}), None),
            (json!("text"), None),
            (json!({"msgtype": "nic.custom.confetti", "body": "done!"}), Some("done!")),
            (json!({"msgtype": "dm.filament.gallery", "body": "hi", "itemtypes": 7}), Some("hi")),
            (json!({"msgtype": "org.example.new"}), None),
            (json!({"msgtype": "m.server_notice", "body": "hi"}), None),
            (json!({"msgtype": "m.key.verification.request", "body": "Ann wants to verify"}), None),
        ] {
            assert_eq!(
                Message::of(&event(content.clone()))
                    .filter(|message| !message.threaded && message.file.is_none())
                    .map(|message| message.text.into_owned())
                    .as_deref(),
                expected,
                "{content}"
            );
        }
    }

    #[test]
    fn a_gallery_has_a_caption_and_numbered_files() {
        let image = |name: &str| json!({"itemtype": "m.image", "body": name, "info": {"mimetype": "image/png"}});
        let items = [image("a.png"), image("b\n.png")];
        let event = event(json!({"msgtype": "dm.filament.gallery", "body": "Which?", "itemtypes": items}));
        let message = || Message::of(&event).unwrap();
        let mut words = message().text.into_owned();
        message().complete(&mut words, true);
        assert_eq!(words, "Which?\nGallery item 1: a.png (image/png)\nGallery item 2: b .png (image/png)");
        let found = [0, 1, 2, 3].map(|number| message().item(number).map(|(_, content)| content));
        assert_eq!(found, [None, Some(&items[0]), Some(&items[1]), None]);
    }

    pub fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            ".{0,8}".prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            let key = prop::sample::select(vec!["user_ids", "m.in_reply_to", "event_id", "size", "name", "ref"]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..3).prop_map(|entries| entries.into_iter().collect()),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn junk_in_optional_fields_never_hides_a_message(junk in prop::array::uniform5(any_json())) {
            let [mentions, relation, time, unsigned, send_id] = junk;
            let content = json!({"msgtype": "m.text", "body": "hi", "m.mentions": mentions, "m.relates_to": relation, SEND_ID: send_id});
            let event = Event::from_value(json!({"type": "m.room.message", "event_id": "$e", "sender": "@a:b",
                "origin_server_ts": time, "unsigned": unsigned, "content": content})).unwrap();
            let message = Message::of(&event).unwrap();
            prop_assert_eq!(&*message.text, "hi");
            prop_assert!(!message.mentions(ruma::user_id!("@wren:hs.test")));
        }
    }
}
