//! A sender that is no conversation: a cron job or a git hook. It has an address only while it waits.

use std::fs;
use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::post::{self, PostError};
use super::receipts;
use super::report::Report;
use crate::crosstalk::ask::listeners::{Listeners, Update, Wait};
use crate::crosstalk::peers::address::Recipient;
use crate::crosstalk::peers::registry::{Heartbeat, Presence};
use crate::crosstalk::store::identity::{MessageIds, Ref};
use crate::crosstalk::store::mailbox::Mailbox;
use crate::crosstalk::store::message::{Message, Sender};
use crate::crosstalk::store::receipt::{Fate, Receipt};
use crate::crosstalk::store::root::Root;
use crate::support::{now, random_hex};
use crate::{files, private};

const NAME: &str = "script";
const TOO_OFTEN: &str = "scripts have opened too many turns there in the last hour; it is delivered once there is room";
const POLL: Duration = Duration::from_millis(20);
const POLLS_PER_BEAT: u32 = 250;

pub struct Script {
    root: Root,
    me: Sender,
    mailbox: Mailbox,
}

impl Script {
    pub fn new(root: Root, cwd: String) -> Self {
        let reference = Ref::of(&random_hex(32));
        let mailbox = Mailbox::of(&root, &reference);
        Self { root, me: Sender { script: true, ..Sender::local(NAME.into(), reference, cwd) }, mailbox }
    }

    pub fn reference(&self) -> &Ref {
        &self.me.reference
    }

    pub async fn send(
        &self,
        recipient: &Recipient,
        text: String,
        summary: Option<String>,
        wait: Option<Duration>,
    ) -> Result<Report, PostError> {
        let message = Message {
            summary,
            waiting: wait.map(|_| Vec::new()),
            ..Message::new(MessageIds::default().next(), self.me.clone(), text)
        };
        let listeners = Listeners::default();
        let awaited = wait.map(|_| Wait { peer: recipient.reference.clone(), call_id: String::new() });
        let words = listeners.listen(&message.id, awaited);
        let collect = async {
            loop {
                if wait.is_some() {
                    self.beat()?;
                }
                for _ in 0..POLLS_PER_BEAT {
                    sleep(POLL).await;
                    self.collect(&listeners);
                }
            }
        };
        let never = CancellationToken::new();
        let report = tokio::select! {
            biased;
            failure = collect => failure,
            report = post::send(&self.root, recipient, &message, words, wait, &never) => report,
        };
        report.map(|report| {
            if report.reason == Fate::LoopGuard.reason() { Report { reason: TOO_OFTEN, ..report } } else { report }
        })
    }

    fn beat(&self) -> std::io::Result<()> {
        let heartbeat = Heartbeat { script: true, ..Heartbeat::of(&self.me, Presence::Running, now()) };
        files::replace(&self.root.heartbeat(&self.me.reference), &heartbeat)?;
        private::directory(&self.mailbox.inbox)
    }

    fn collect(&self, listeners: &Listeners) {
        for name in self.mailbox.unread() {
            if let Ok(mail) = self.mailbox.read(&name) {
                let ask = mail.reply_to.clone().filter(|_| listeners.call_awaiting(&mail).is_some());
                let taken = ask.is_some_and(|ask| listeners.tell(&ask, Update::Reply(Box::new(mail.clone()))));
                receipts::issue(&self.root, &mail, NAME, if taken { Fate::Delivered } else { Fate::NotAnAnswer });
            }
            self.mailbox.remove(&name);
        }
        let directory = self.root.receipts(&self.me.reference);
        for path in files::json_names(&directory).map(|name| directory.join(name)) {
            if let Ok(receipt) = files::read::<Receipt>(&path) {
                listeners.tell(&receipt.id, (&receipt).into());
            }
            let _ = fs::remove_file(path);
        }
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.root.heartbeat(&self.me.reference));
        self.mailbox.close();
        let _ = fs::remove_dir_all(self.root.receipts(&self.me.reference));
    }
}
