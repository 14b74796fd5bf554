//! What the chat's machine is told, and what it asks for.

use std::sync::Arc;
use std::time::Duration;

use ruma::OwnedEventId;

use super::outcome::Outcome;
use crate::bridge::status::codes::Detail;
use crate::dsh::handoff::Outcome as Offered;
use crate::ids::SessionId;
use crate::journal::in_flight::InFlight;
use crate::journal::record::Waiting;
use crate::journal::reply_due::Due;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Queue,
    /// Follows one turn, which the ID of its message names.
    Reply(String),
    Work(SessionId),
    /// Asks whether the sender types, while a file waits for the rest of its request.
    Typing,
}

#[derive(Debug)]
pub enum Input {
    /// The queue, the settings or the room has changed. With `trigger_is_next`, the journal need not be asked.
    Wake {
        trigger_is_next: bool,
    },
    /// An earlier run has left this reply.
    Owed(Due),
    /// There is news of the chat's work in this conversation.
    Work(SessionId),
    Done(Lane, Result<Output, Failure>),
    Timer(Lane),
}

#[derive(Debug)]
pub enum Effect {
    /// To be answered with [`Input::Done`].
    Do(Lane, Action),
    SetTimer(Lane, Duration),
    /// What the status shows as the chat's fault is over.
    Recovered,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Gives [`Output::Seen`].
    Look {
        trigger_is_next: bool,
    },
    AwaitRoom,
    /// The end of the turn that runs for this chat.
    AwaitTurn,
    /// The end of anyone's turn.
    AwaitBoundary,
    /// The end of the turn that was just opened, of which the room is shown nothing.
    AwaitOwnTurn,
    /// Whether this member is writing. Gives [`Output::Typing`].
    AskTyping(String),
    /// Gives the running turn what has come of its request since it began.
    Join,
    /// Tells the room of requests that were missed for too long.
    PassOver,
    /// Gives [`Output::Obeyed`].
    Obey(Arc<Waiting>),
    /// Gets a conversation ready for the next request. Gives [`Output::Prepared`].
    Prepare,
    /// There is no conversation. Gives [`Output::Blocked`], and unless a command waits, tells the room why.
    Unblock(Option<Failure>),
    /// Commits the next envelope. Gives [`Output::Launched`].
    Launch(SessionId),
    Flush(Arc<InFlight>),
    /// These two give [`Output::Offered`]. `Recall` is for an envelope that an earlier run left in flight.
    Offer(Arc<InFlight>),
    Recall(Arc<InFlight>),
    /// One commit forgets the envelope, and stores the reply that it is owed. Gives [`Output::Concluded`].
    Conclude {
        flight: Arc<InFlight>,
        outcome: Offered,
        told: Vec<OwnedEventId>,
    },
    LoseConversation,
    /// Shows the turn's progress, and gives [`Output::Ended`] once the room can be told.
    Follow(Box<Due>),
    /// One commit ends the duty to reply, and stores the post.
    Post(Box<Due>, Box<Outcome>),
    /// Commits the replies that later turns are owed. Gives [`Output::Surveyed`].
    Survey(SessionId),
}

#[derive(Debug)]
pub enum Output {
    Done,
    Seen(Seen),
    Typing(bool),
    /// With the reply that is owed for a turn that the command has taken over.
    Obeyed(Option<Due>),
    /// `None` while the chat waits for a person to give it a conversation.
    Prepared(Option<SessionId>),
    Blocked {
        command: Option<Arc<Waiting>>,
    },
    /// `None` if the queue has changed meanwhile.
    Launched(Option<Arc<InFlight>>),
    /// `told` are the deleted messages that the turn was told of.
    Offered {
        outcome: Offered,
        told: Vec<OwnedEventId>,
    },
    Concluded {
        due: Option<Due>,
        has_more: bool,
    },
    Ended(Outcome),
    Surveyed(Vec<Due>),
}

#[derive(Debug)]
pub struct Seen {
    pub next: Next,
    /// The room has been read, and the homeserver answers.
    pub is_ready: bool,
    /// The conversation is in somebody else's turn.
    pub is_busy: bool,
    /// Why the chat could not keep the conversation that it takes from DSH.
    pub failure: Option<Failure>,
}

#[derive(Debug)]
pub enum Next {
    /// The turn of one of the chat's requests still runs.
    OwnTurn,
    InFlight(Arc<InFlight>),
    Missed,
    Command(Arc<Waiting>),
    Trigger,
    /// The next request ends in a file with no caption, and nothing waits behind it.
    Unfinished {
        position: i64,
        sender: String,
    },
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub detail: Detail,
    pub retry_after: Duration,
}
