//! Homeserver URLs, user IDs and room IDs, from whatever form a person pasted.

use percent_encoding::percent_decode_str;
use ruma::{EventId, OwnedEventId, OwnedRoomId, OwnedUserId, RoomId, UserId};
use url::{Host, Url};

/// The most that an ID or a label may take wherever we write it.
pub const MAX_ID: usize = 512;

const HASHED_ROOM_ID: usize = 44;
/// What [`room`] takes, for an error's text.
pub const ROOM_FORMS: &str = "a room ID, an alias or a link to the room";

/// The base URLs to try, in order.
pub fn homeserver(typed: &str) -> Option<Vec<Url>> {
    let bare = !typed.contains("://");
    let mut url = Url::parse(&if bare { format!("https://{typed}") } else { typed.to_owned() }).ok()?;
    if !matches!(url.scheme(), "http" | "https") || !url.username().is_empty() || url.password().is_some() {
        return None;
    }
    let path = url.path().to_owned();
    url.set_path(path.split("/_matrix").next()?.trim_end_matches('/'));
    url.set_query(None);
    url.set_fragment(None);
    let mut plain = url.clone();
    // Plain HTTP would hand the token to the network, so only loopback tries it. It comes first, since a plain server
    // may leave a TLS greeting unanswered.
    Some(if bare && is_loopback(&url) && plain.set_scheme("http").is_ok() { vec![plain, url] } else { vec![url] })
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn user_id(typed: &str) -> Option<String> {
    let id = unlink(typed);
    let id = if id.starts_with('@') { id } else { format!("@{id}") };
    (!id[1..].starts_with(['!', '#']) && has_server(&id)).then_some(id)
}

/// Whether a server of today could have given an account this ID, or it is `@*:server`.
pub fn is_usual_user_id(id: &str) -> bool {
    let (id, wildcard) = id.strip_prefix("@*:").map_or((id.to_owned(), false), |server| (format!("@a:{server}"), true));
    let is_plain = wildcard || !id.contains(char::is_uppercase);
    is_plain && !id.ends_with('.') && UserId::parse(id).is_ok_and(|id| id.validate_strict().is_ok())
}

/// What a person may have meant by a user ID that is not one, or is an unusual one.
pub fn likely_user_id(typed: &str) -> Option<String> {
    let id = unlink(typed).to_lowercase().replace('：', ":");
    user_id(&id.trim_start_matches('@').trim_end_matches('.').replacen('@', ":", 1)).filter(|id| is_usual_user_id(id))
}

/// The server through which a room can be joined: the one that its link names, or else the one in its ID.
pub fn via(typed: &str) -> Option<String> {
    let named = typed.split(['?', '&']).find_map(|part| part.strip_prefix("via="));
    let named = named.map(|server| percent_decode_str(server).decode_utf8_lossy().into_owned());
    named.or_else(|| Some(server_of(&unlink(typed)).to_owned()).filter(|server| !server.is_empty()))
}

/// A room ID or an alias.
pub fn room(typed: &str) -> Option<String> {
    let mut id = unlink(typed);
    // From room version 12 an ID is a hash with no server, and people add one.
    if id.starts_with('!') && id.find(':') == Some(HASHED_ROOM_ID) {
        id.truncate(HASHED_ROOM_ID);
    }
    let valid =
        if id.starts_with('!') { id.len() > 1 && is_one_word(&id) } else { id.starts_with('#') && has_server(&id) };
    valid.then_some(id)
}

/// A room ID, and never an alias.
pub fn room_id(typed: &str) -> Option<OwnedRoomId> {
    RoomId::parse(room(typed)?).ok()
}

/// An ID from a server that it would also take back from us. A room can hold one with a NUL in it.
pub fn strict_user_id(id: &str) -> Option<OwnedUserId> {
    UserId::parse(id).ok().filter(|_| !id.contains(char::is_control) && id.len() <= 255)
}

pub fn server_of(id: &str) -> &str {
    id.split_once(':').map_or("", |(_, server)| server)
}

pub fn event_id(id: &str) -> Option<OwnedEventId> {
    EventId::parse(id).ok().filter(|_| id.len() > 1 && is_one_word(id))
}

fn has_server(id: &str) -> bool {
    is_one_word(id) && id.split_once(':').is_some_and(|(name, server)| name.len() > 1 && !server.is_empty())
}

fn is_one_word(id: &str) -> bool {
    id.len() <= MAX_ID && !id.contains(crate::text::is_blank)
}

/// The ID inside a matrix.to link, an Element address or a `matrix:` URI; anything else is unchanged.
fn unlink(typed: &str) -> String {
    let uri = [("matrix:roomid/", "!"), ("matrix:r/", "#"), ("matrix:u/", "@")]
        .into_iter()
        .find_map(|(scheme, sigil)| Some((sigil, typed.strip_prefix(scheme)?)));
    let link = || {
        let (_, target) = typed.split_once("/#/")?;
        Some(("", target.strip_prefix("room/").or(target.strip_prefix("user/")).unwrap_or(target)))
    };
    match uri.or_else(link) {
        Some((sigil, rest)) => {
            let id = rest.split(['/', '?']).next().unwrap_or_default();
            format!("{sigil}{}", percent_decode_str(id).decode_utf8_lossy())
        }
        None => typed.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn homeservers() {
        let cases: [(&str, &[&str]); 7] = [
            ("hs.test", &["https://hs.test/"]),
            ("https://hs.test/_matrix/client/", &["https://hs.test/"]),
            ("http://hs.test:8008/chat/?x#y", &["http://hs.test:8008/chat"]),
            ("localhost:8008", &["http://localhost:8008/", "https://localhost:8008/"]),
            ("ftp://hs.test", &[]),
            ("https://ann:secret@hs.test", &[]),
            ("not a host", &[]),
        ];
        for (typed, expected) in cases {
            let urls = homeserver(typed).unwrap_or_default();
            assert_eq!(urls.iter().map(Url::as_str).collect::<Vec<_>>(), expected, "{typed}");
        }
    }

    #[test]
    fn rooms() {
        for (typed, expected) in [
            ("!AbC", Some("!AbC")),
            ("#team:hs.test", Some("#team:hs.test")),
            ("https://matrix.to/#/%23team%3Ahs.test", Some("#team:hs.test")),
            ("https://matrix.to/#/!AbC:hs.test/$event?via=hs.test", Some("!AbC:hs.test")),
            ("https://chat.test/#/room/#team:hs.test", Some("#team:hs.test")),
            ("matrix:roomid/AbC?via=hs.test", Some("!AbC")),
            ("#team", None),
            (
                "!0123456789012345678901234567890123456789abc:hs.test",
                Some("!0123456789012345678901234567890123456789abc"),
            ),
            ("My room", None),
            ("@ann:hs.test", None),
        ] {
            assert_eq!(room(typed).as_deref(), expected, "{typed}");
        }
    }

    #[test]
    fn users() {
        for (typed, expected) in [
            ("wren:hs.test", Some("@wren:hs.test")),
            ("https://matrix.to/#/@wren:hs.test", Some("@wren:hs.test")),
            ("wren", None),
            ("!room:hs.test", None),
        ] {
            assert_eq!(user_id(typed).as_deref(), expected, "{typed}");
        }
    }
}
