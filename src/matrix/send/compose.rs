//! The content of the messages that we send.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};
use ruma::EventId;
use serde_json::{Value, json};
use url::Url;

/// A text message. With `markdown` it has HTML beside the unchanged body, unless the two together fail `fits`.
pub fn text(body: &str, markdown: bool, fits: impl Fn(&Value) -> bool) -> Value {
    let mut plain = json!({"msgtype": "m.text", "body": body});
    if !markdown {
        return plain;
    }
    // Without this key, servers notify everyone whose name is in the body, and the whole room for "@room".
    plain["m.mentions"] = json!({});
    let mut rich = plain.clone();
    rich["format"] = "org.matrix.custom.html".into();
    rich["formatted_body"] = to_html(body).into();
    if fits(&rich) { rich } else { plain }
}

pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
}

pub fn to_html(markdown: &str) -> String {
    let mut links = Vec::new();
    let events = parser(markdown).filter_map(|event| {
        Some(match event {
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // Shown as written. Typesetting would garble `$HOME/$USER`, and few clients do it.
            Event::InlineMath(tex) => Event::Text(format!("${tex}$").into()),
            Event::DisplayMath(tex) => Event::Text(format!("$${tex}$$").into()),
            Event::SoftBreak => Event::HardBreak,
            // Matrix shows only its own media inline, so an image becomes a link to it.
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let kept = link_type == LinkType::Email || is_web_link(&dest_url);
                links.push(kept);
                kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => links.pop()?.then_some(Event::End(TagEnd::Link))?,
            event => event,
        })
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered.trim_end().to_owned()
}

/// Clients draw a matrix.to link to a user as a mention, which only the `mentions` argument may make.
fn is_web_link(target: &str) -> bool {
    Url::parse(target).is_ok_and(|url| {
        let names_user =
            url.fragment().is_some_and(|fragment| fragment.starts_with("/@") || fragment.starts_with("/%40"));
        matches!(url.scheme(), "http" | "https" | "mailto") && !(url.host_str() == Some("matrix.to") && names_user)
    })
}

/// The `m.relates_to` of a reply, inside `thread` if its target is in one.
pub fn reply(event_id: &EventId, thread: Option<&EventId>) -> Value {
    let target = json!({"event_id": event_id});
    match thread {
        Some(root) => {
            json!({"rel_type": "m.thread", "event_id": root, "is_falling_back": false, "m.in_reply_to": target})
        }
        None => json!({"m.in_reply_to": target}),
    }
}

/// The `m.relates_to` of a message in a thread that replies to nothing. Clients without threads show it `after` another.
pub fn in_thread(root: &EventId, after: &EventId) -> Value {
    json!({"rel_type": "m.thread", "event_id": root, "is_falling_back": true, "m.in_reply_to": {"event_id": after}})
}

/// The content that replaces a message's.
pub fn edit(event_id: &EventId, new: Value) -> Value {
    let mut content = new.clone();
    (content["m.new_content"], content["m.relates_to"]) = (new, json!({"rel_type": "m.replace", "event_id": event_id}));
    content
}

pub fn relate(content: &mut Value, relation: Option<Value>) {
    if let Some(relation) = relation {
        content["m.relates_to"] = relation;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown() {
        for (markdown, expected) in [
            ("**a**\nb", "<p><strong>a</strong><br />\nb</p>"),
            ("```rust\na < b\n```", "<pre><code class=\"language-rust\">a &lt; b\n</code></pre>"),
            ("[a](https://a.test/?x&y)", "<p><a href=\"https://a.test/?x&amp;y\">a</a></p>"),
            ("![a](https://a.test/a.png)", "<p><a href=\"https://a.test/a.png\">a</a></p>"),
            ("[a](javascript:x) [b](https://matrix.to/#/@bo:hs.test) [c](matrix:u/bo:hs.test)", "<p>a b c</p>"),
            ("a <img src=x onerror=y>", "<p>a &lt;img src=x onerror=y&gt;</p>"),
            ("$a*b*c$ costs $5-$10", "<p>$a*b*c$ costs $5-$10</p>"),
            ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ] {
            assert_eq!(to_html(markdown), expected);
        }
        assert!(to_html("|a|\n|-|\n|b|").contains("<td>b</td>"));
    }

    #[test]
    fn html_gives_way_before_any_text_does() {
        assert_eq!(text("*a*", true, |_| false), json!({"msgtype": "m.text", "body": "*a*", "m.mentions": {}}));
    }
}
