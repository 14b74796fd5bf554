//! Emoji verification, for an owner or another session of our own account. Only a person on the card confirms.

use matrix_sdk_crypto::types::requests::OutgoingVerificationRequest;
use matrix_sdk_crypto::{Sas, SasState, VerificationRequest, VerificationRequestState};
use ruma::TransactionId;
use ruma::api::client::message::send_message_event;
use ruma::events::MessageLikeEventContent;
use ruma::events::key::verification::VerificationMethod;
use ruma::events::key::verification::cancel::CancelCode;
use serde_json::json;

use super::client::Client;
use super::crypto::machine::Crypto;
use super::crypto::status::{Emoji, Verification, VerificationStage};
use super::crypto::store::failed;
use super::error::MatrixError;
use super::events::event::Event;
use super::room::state::Room;
use crate::support::{Millis, is_older_than, lock, now};
use crate::text;

const SHOWN_AFTER_END: Millis = 30_000;

fn requests(crypto: &Crypto) -> Vec<VerificationRequest> {
    let users = crypto.verifying.borrow().clone();
    users.iter().flat_map(|user_id| crypto.machine.get_verification_requests(user_id)).collect()
}

fn sas(crypto: &Crypto, request: &VerificationRequest) -> Option<Box<Sas>> {
    crypto.machine.get_verification(request.other_user(), request.flow_id().as_str())?.sas_v1()
}

fn describe(crypto: &Crypto, request: &VerificationRequest) -> Option<Verification> {
    let sas = sas(crypto, request);
    let emoji =
        sas.as_ref().filter(|sas| matches!(sas.state(), SasState::KeysExchanged { .. })).and_then(|sas| sas.emoji());
    let stage = match &sas {
        Some(sas) if sas.is_done() => VerificationStage::Done,
        _ if request.is_cancelled() || sas.as_ref().is_some_and(|sas| sas.is_cancelled()) => {
            VerificationStage::Cancelled
        }
        _ if emoji.is_some() => VerificationStage::Compare,
        _ => VerificationStage::Waiting,
    };
    Some(Verification {
        flow_id: request.flow_id().as_str().to_owned(),
        user_id: request.other_user().to_string(),
        device_id: text::line(
            sas.map(|sas| sas.other_device_id().to_owned()).or(request.other_device_id())?.as_str(),
            64,
        ),
        stage,
        emoji: emoji
            .into_iter()
            .flatten()
            .map(|emoji| Emoji { symbol: emoji.symbol.into(), name: emoji.description.into() })
            .collect(),
    })
}

impl Client {
    /// Gives the machine a room's event, if it is part of a verification of this account.
    pub async fn take_verification(&self, room: &Room, event: &Event) -> Result<(), MatrixError> {
        let asks =
            event.content["msgtype"] == "m.key.verification.request" && event.content["to"] == self.user_id().as_str();
        let Some(crypto) = self
            .crypto()
            .filter(|_| (asks || event.kind.starts_with("m.key.verification.")) && event.sender != self.user_id())
        else {
            return Ok(());
        };
        if asks {
            Box::pin(crypto.expect_verification(&self.api, event.sender.clone())).await;
        }
        let whole = json!({"type": event.kind, "content": event.content, "event_id": event.id, "sender": event.sender, "room_id": room.id, "origin_server_ts": event.time});
        if let Ok(event) = serde_json::from_str(&whole.to_string()) {
            Box::pin(crypto.machine.receive_verification_event(&event)).await.map_err(failed)?;
            crypto.verifying.send_modify(|_| {});
        }
        Ok(())
    }

    /// A step that fails is not repeated. The other client then times out, and the person starts again.
    pub(super) async fn follow_verifications(&self, crypto: &Crypto) {
        let (mut news, mut finished) = (crypto.verifying.subscribe(), Vec::new());
        loop {
            news.mark_unchanged();
            if let Err(error) = self.advance(crypto, &mut finished).await {
                tracing::warn!("a step of a verification failed: {error}");
            }
            let _ = news.changed().await;
        }
    }

    async fn advance(&self, crypto: &Crypto, finished: &mut Vec<String>) -> Result<(), MatrixError> {
        crypto.take_verification_steps(&self.api).await?;
        if crypto.verifying.borrow().is_empty() {
            return Ok(());
        }
        // Notes one that has just ended.
        self.verifications();
        for request in requests(crypto) {
            let is_welcome = self.may_verify_us(&request);
            let next = match (request.state(), sas(crypto, &request)) {
                (VerificationRequestState::Requested { their_methods, .. }, _)
                    if is_welcome && their_methods.contains(&VerificationMethod::SasV1) =>
                {
                    request.accept_with_methods(vec![VerificationMethod::SasV1])
                }
                (VerificationRequestState::Requested { .. }, _) => request.cancel(),
                (_, Some(sas)) if matches!(sas.state(), SasState::Started { .. }) => {
                    if is_welcome {
                        sas.accept()
                    } else {
                        sas.cancel()
                    }
                }
                _ => None,
            };
            self.send_verification(crypto, next).await?;
            let flow_id = request.flow_id().as_str().to_owned();
            if request.is_self_verification()
                && sas(crypto, &request).is_some_and(|sas| sas.is_done())
                && !finished.contains(&flow_id)
            {
                finished.push(flow_id);
                crypto.machine.query_missing_secrets_from_other_sessions().await.map_err(failed)?;
            }
        }
        for message in crypto.room_messages().await? {
            self.send_verification(crypto, Some(OutgoingVerificationRequest::InRoom(Box::new(message)))).await?;
        }
        crypto.flush(&self.api).await
    }

    async fn send_verification(
        &self,
        crypto: &Crypto,
        request: Option<OutgoingVerificationRequest>,
    ) -> Result<(), MatrixError> {
        let message = match request {
            Some(OutgoingVerificationRequest::ToDevice(request)) => return crypto.to_device(&self.api, &request).await,
            Some(OutgoingVerificationRequest::InRoom(message)) => message,
            None => return Ok(()),
        };
        let (room, kind) = (self.room(&message.room_id), message.content.event_type().to_string());
        let (kind, content) = self.encrypt(&room, &kind, &json!(message.content)).await?;
        loop {
            let put = self.api.put(&["rooms", room.id.as_str(), "send", kind, message.txn_id.as_str()], &content);
            match crypto.carry::<send_message_event::v3::Response>(&message.txn_id, put).await {
                Err(MatrixError::RateLimited(asked)) => tokio::time::sleep(asked).await,
                sent => return sent.map(drop),
            }
        }
    }

    fn may_verify_us(&self, request: &VerificationRequest) -> bool {
        request.is_self_verification() || lock(&self.verifiers).contains(request.other_user())
    }

    pub fn verifications(&self) -> Vec<Verification> {
        let Some(crypto) = self.crypto() else { return Vec::new() };
        let mut all: Vec<_> = requests(crypto)
            .into_iter()
            .filter(|request| self.may_verify_us(request))
            .filter_map(|request| describe(crypto, &request))
            .collect();
        // The machine forgets one at the sync after its end, which may be before the card has shown that.
        let mut ended = lock(&self.ended_verification);
        let has_ended = |it: &&Verification| matches!(it.stage, VerificationStage::Done | VerificationStage::Cancelled);
        match all.iter().find(has_ended) {
            Some(verification) => *ended = Some((verification.clone(), now())),
            None if all.is_empty() => all
                .extend(ended.clone().filter(|(_, time)| !is_older_than(*time, SHOWN_AFTER_END)).map(|(last, _)| last)),
            None => {}
        }
        all
    }

    pub async fn confirm_verification(&self, flow_id: &str, matches: bool) -> Result<(), MatrixError> {
        let Some(crypto) = self.crypto() else { return Ok(()) };
        let request = requests(crypto).into_iter().find(|request| request.flow_id().as_str() == flow_id);
        let Some(sas) = request.and_then(|request| sas(crypto, &request)).filter(|sas| sas.emoji().is_some()) else {
            return Ok(());
        };
        let (requests, signatures) = match matches {
            true => Box::pin(sas.confirm()).await.map_err(failed)?,
            false => (Vec::from_iter(sas.cancel_with_code(CancelCode::MismatchedSas)), None),
        };
        for request in requests {
            Box::pin(self.send_verification(crypto, Some(request))).await?;
        }
        if let Some(signatures) = signatures {
            crypto.upload_signatures(&self.api, &TransactionId::new(), &signatures).await?;
        }
        self.verifications();
        crypto.verifying.send_modify(|_| {});
        Ok(())
    }
}
