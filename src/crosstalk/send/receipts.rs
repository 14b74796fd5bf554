//! Sends a receipt to a sender on this machine or another.

use crate::crosstalk::store::files::FORMAT;
use crate::crosstalk::store::message::Message;
use crate::crosstalk::store::receipt::{self, Fate, Receipt};
use crate::crosstalk::store::root::Root;
use crate::crosstalk::store::spool::{self, Cargo};

/// Tells the sender of `message`, if it is one that reads receipts. A lost receipt loses no message.
pub fn issue(root: &Root, message: &Message, to: &str, fate: Fate) {
    if message.parley.is_none() {
        return;
    }
    let receipt = Receipt { parley: FORMAT, id: message.id.clone(), to: to.to_owned(), fate };
    let filed = match &message.from.remote {
        Some(route) => spool::put(root, route, Cargo::Receipt(receipt)),
        None => receipt::file(root, &message.from.reference, &receipt),
    };
    if let Err(error) = filed {
        tracing::warn!("cannot write a receipt for {}: {error}", message.id);
    }
}
