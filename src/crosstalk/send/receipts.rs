//! Sends a receipt to a sender on this machine or another.

use crate::crosstalk::store::identity::{MessageId, Ref};
use crate::crosstalk::store::message::{Message, Route};
use crate::crosstalk::store::receipt::{self, Fate, News, Receipt};
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::{self, Cargo};
use crate::files::FORMAT;

pub fn new(id: &MessageId, to: &str, fate: Fate) -> Receipt {
    Receipt { parley: FORMAT, id: id.clone(), to: to.to_owned(), fate, news: None, ending: None }
}

pub fn news(id: &MessageId, to: &str, news: News) -> Receipt {
    Receipt { news: Some(news), ..new(id, to, Fate::Delivered) }
}

/// Tells the sender of `message`, if it is one that reads receipts. A lost receipt loses no message.
pub fn issue(root: &Root, message: &Message, to: &str, fate: Fate) {
    answer(root, message, new(&message.id, to, fate));
}

pub fn answer(root: &Root, message: &Message, receipt: Receipt) {
    if message.parley.is_some() {
        send(root, &message.from.reference, message.from.remote.as_ref(), receipt);
    }
}

/// Tells whether it was stored.
pub fn send(root: &Root, reader: &Ref, route: Option<&Route>, receipt: Receipt) -> bool {
    let id = receipt.id.clone();
    let filed = match route {
        Some(route) => spool::put(root, route, Cargo::Receipt(receipt)),
        None => receipt::file(root, reader, &receipt),
    };
    filed.inspect_err(|error| tracing::warn!("cannot write a receipt for {id}: {error}")).is_ok()
}
