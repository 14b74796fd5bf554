//! From the room to mailboxes. The room's stream has already proven each event's sender.

use std::collections::HashMap;
use std::fs;

use ruma::UserId;
use serde::Deserialize;

use super::gateway::{EVENT_TYPE, Gateway, Wire, owner_key, storage_failed};
use super::presence::{self, KEEPALIVE};
use crate::bridge::error::Result;
use crate::bridge::room::reader::{Batch, Reader};
use crate::crosstalk::peers::known::Known;
use crate::crosstalk::peers::registry;
use crate::crosstalk::send::receipts;
use crate::crosstalk::store::identity::{Ref, is_name};
use crate::crosstalk::store::mailbox::Mailbox;
use crate::crosstalk::store::message::{Message, Route, Sender};
use crate::crosstalk::store::receipt::{self, Fate, Receipt};
use crate::crosstalk::store::spool::{Cargo, Item};
use crate::files::FORMAT;
use crate::matrix::events::event::Event;
use crate::support::{HOUR, Millis, is_older_than, lock, now};
use crate::text;

const MAX_MACHINES: usize = 50;
const JUST_NOW: Millis = 10_000;
const MAX_PEERS: usize = 100;
const MAX_CORRESPONDENTS: usize = 32;
/// How long past `holdHours` an item's key is remembered. An event that is older still is dropped unread.
const REPLAY_MARGIN: Millis = 7 * 24 * HOUR;

impl Reader for Gateway {
    fn wants(&self, sender: &UserId) -> bool {
        self.remote.users.contains(sender)
    }

    fn needs_proof(&self) -> bool {
        true
    }

    async fn read(&self, Batch { events, progress, .. }: Batch) -> Result<()> {
        let mut relayed = Vec::new();
        for event in &events {
            self.take_in(event, &mut relayed).await?;
        }
        let keep = self.config.remote_hold() + REPLAY_MARGIN;
        // A crash before this stores a file again, which the handoff then knows.
        Ok(self
            .open
            .journal()
            .write(move |tables| progress.commit(tables).and_then(|()| tables.mark_relayed(&relayed, keep)))
            .await?)
    }
}

impl Gateway {
    async fn take_in(&self, event: &Event, relayed: &mut Vec<String>) -> Result<()> {
        let Some(wire) = Wire::deserialize(&event.content).ok().filter(|wire| {
            event.kind == EVENT_TYPE
                && wire.parley == FORMAT
                && is_name(&wire.machine)
                && !is_older_than(wire.sent_at, self.config.remote_hold() + REPLAY_MARGIN)
        }) else {
            return Ok(());
        };
        if !self.may_speak_for(event.sender.as_str(), &wire.machine).await? {
            return Ok(());
        }
        if wire.machine == self.remote.machine {
            // An older event may be from this machine, before it signed in anew.
            let device = event.encryption.as_ref().and_then(|info| info.sender_device.as_ref());
            let is_another = device.is_some_and(|device| *device != self.open.client().api.session.device_id);
            *lock(&self.contested) |= is_another && !is_older_than(wire.sent_at, JUST_NOW);
            return Ok(());
        }
        self.note_machine(&wire)?;
        for item in wire.items.iter().filter(|item| item.to.machine == self.remote.machine) {
            let key = format!("{} {}", wire.machine, item.key());
            let asked = key.clone();
            if !relayed.contains(&key) && !self.open.journal().read(move |tables| tables.was_relayed(&asked)).await? {
                self.store_item(item, &wire).await?;
                relayed.push(key);
            }
        }
        self.wake.notify_one();
        Ok(())
    }

    /// A machine's name belongs to the user who first used it.
    async fn may_speak_for(&self, user_id: &str, machine: &str) -> Result<bool> {
        let (journal, key, asked, owner) =
            (self.open.journal(), owner_key(machine), owner_key(machine), user_id.to_owned());
        match journal.read(move |tables| tables.get::<String>(&asked)).await? {
            Some(owner) if owner == user_id => return Ok(true),
            Some(_) if machine == self.remote.machine => *lock(&self.contested) = true,
            Some(owner) => {
                tracing::warn!("{user_id} wrote as the machine {machine}, which belongs to {owner}; ignored")
            }
            None if lock(&self.directory).machines.len() >= MAX_MACHINES => {}
            None => return Ok(journal.write(move |tables| tables.set(&key, &owner)).await.map(|()| true)?),
        }
        self.wake.notify_one();
        Ok(false)
    }

    fn note_machine(&self, wire: &Wire) -> Result<()> {
        self.publish(|directory| {
            if wire.hello || !directory.machines.contains_key(&wire.machine) {
                lock(&self.announcer).owe();
            }
            let machine = directory.machines.entry(wire.machine.clone()).or_default();
            if wire.sent_at >= machine.sent_at {
                // A clock that runs ahead must not shut out what that machine says later.
                machine.sent_at = wire.sent_at.min(now());
                machine.current_until = machine.sent_at + KEEPALIVE + HOUR;
                machine.listed_until = machine.current_until.max(now()) + self.config.remote_hold();
                let peers = wire.peers.iter().filter(|peer| is_name(&peer.name)).take(MAX_PEERS);
                machine.peers = peers.cloned().map(presence::abridged).collect();
            }
            for item in wire.items.iter().filter(|item| item.to.machine == self.remote.machine) {
                let Cargo::Mail { message, .. } = &item.cargo else { continue };
                let sender = (message.from.shown().to_owned(), message.from.reference.clone());
                if is_name(&sender.0) && !machine.correspondents.contains(&sender) {
                    machine.correspondents.push(sender);
                }
            }
            machine.correspondents.drain(..machine.correspondents.len().saturating_sub(MAX_CORRESPONDENTS));
        })
    }

    async fn store_item(&self, item: &Item, wire: &Wire) -> Result<()> {
        match &item.cargo {
            Cargo::Mail { message, .. } if is_name(&message.from.name) => {
                let mut message =
                    Message { taken_by: None, from: arrived(&message.from, &wire.machine), ..(**message).clone() };
                message.waiting.iter_mut().for_each(|waiting| self.translate(waiting, &wire.machine));
                self.deliver(&item.to.reference, message, wire.hold_ms).await
            }
            Cargo::Mail { .. } => Ok(()),
            Cargo::Receipt(receipt) => {
                let to = format!("{}@{}", text::line(&receipt.to, 64), wire.machine);
                let mut ending = receipt.ending.clone();
                ending.iter_mut().for_each(|ending| ending.from = arrived(&ending.from, &wire.machine));
                receipt::file(&self.root, &item.to.reference, &Receipt { to, ending, ..receipt.clone() })
                    .map_err(storage_failed)?;
                // It may be in either place, if the receipt has overtaken the answer to our own request.
                let _ = [self.root.spool(), self.root.sent()]
                    .map(|directory| fs::remove_file(directory.join(format!("{}.json", receipt.id))));
                Ok(())
            }
        }
    }

    /// Turns the refs of those who wait, as `machine` knows them, into ours. A chain may have passed through here.
    fn translate(&self, waiting: &mut [Ref], machine: &str) {
        let alias = |machine: &str, reference: &Ref| {
            Route { machine: machine.to_owned(), reference: reference.clone() }.alias()
        };
        let ours: HashMap<Ref, Ref> =
            registry::refs(&self.root).map(|own| (alias(&self.remote.machine, &own), own)).collect();
        for waiter in waiting {
            match ours.get(waiter) {
                Some(own) => *waiter = own.clone(),
                // A third machine's peer has the same ref everywhere but at home.
                None if lock(&self.directory).find(waiter.as_str()).is_some() => {}
                None => *waiter = alias(machine, waiter),
            }
        }
    }

    async fn deliver(&self, to: &Ref, message: Message, senders_hold: Millis) -> Result<()> {
        let (mailbox, known) = (Mailbox::of(&self.root, to), Known { root: &self.root, reference: to });
        let heartbeat = registry::fresh(&self.root, to, self.config.stale_after);
        let name = heartbeat.as_ref().map(|heartbeat| heartbeat.name.clone()).or_else(|| Some(known.identity()?.name));
        let fate = if is_older_than(message.sent_at, senders_hold.min(self.config.remote_hold())) {
            Some(Fate::Expired)
        } else if name.is_none() {
            Some(Fate::Closed)
        } else if mailbox.accept(&message, heartbeat.is_some()).await.map_err(storage_failed)? {
            heartbeat.is_none().then_some(Fate::Away)
        } else {
            Some(Fate::MailboxFull)
        };
        if let Some(fate) = fate {
            receipts::issue(&self.root, &message, name.as_deref().unwrap_or(to.as_str()), fate);
        }
        Ok(())
    }
}

/// A sender as this machine knows it. Whatever it says of itself, it is from `machine`.
fn arrived(sender: &Sender, machine: &str) -> Sender {
    let route = Route { machine: machine.to_owned(), reference: sender.reference.clone() };
    Sender {
        name: format!("{}@{machine}", sender.name),
        alias: sender.alias.as_ref().filter(|alias| is_name(alias)).map(|alias| format!("{alias}@{machine}")),
        reference: route.alias(),
        remote: Some(route),
        uid: None,
        session_id: None,
        ..sender.clone()
    }
}
