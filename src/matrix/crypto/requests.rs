//! Carries the machine's requests to the server, and its answers back.

use matrix_sdk_crypto::types::requests::{
    AnyIncomingResponse, AnyOutgoingRequest, RoomMessageRequest, ToDeviceRequest,
};
use ruma::TransactionId;
use ruma::api::IncomingResponse;
use ruma::api::client::keys::{claim_keys, upload_keys, upload_signatures};
use ruma::api::client::to_device::send_event_to_device;
use serde_json::json;

use super::machine::Crypto;
use super::store::failed;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::http::request::Request;

impl Crypto {
    /// Sends what the machine has waiting: our keys, and questions about others'.
    pub async fn flush(&self, api: &Api) -> Result<(), MatrixError> {
        let (exchange, mut slow) = (self.exchange.lock().await, Vec::new());
        for outgoing in self.machine.outgoing_requests().await.map_err(failed)? {
            let id = outgoing.request_id();
            let sent = match outgoing.request() {
                AnyOutgoingRequest::KeysUpload(upload) => {
                    let mut body =
                        json!({"one_time_keys": upload.one_time_keys, "fallback_keys": upload.fallback_keys});
                    if let Some(keys) = &upload.device_keys {
                        body["device_keys"] = json!(keys);
                    }
                    self.carry::<upload_keys::v3::Response>(id, api.post(&["keys", "upload"], &body)).await.map(drop)
                }
                // Without a current list of devices we might encrypt for one that was removed.
                AnyOutgoingRequest::KeysQuery(query) => {
                    slow.extend(self.query(api, id, query.device_keys.keys().cloned().collect()).await?);
                    Ok(())
                }
                AnyOutgoingRequest::KeysClaim(claim) => self.claim(api, id, claim).await,
                AnyOutgoingRequest::ToDeviceRequest(request) => self.to_device(api, request).await,
                AnyOutgoingRequest::SignatureUpload(upload) => self.upload_signatures(api, id, upload).await,
                // These need their room: see `room_messages`.
                AnyOutgoingRequest::RoomMessage(_) => Ok(()),
            };
            match sent {
                Err(error) if error.is_refusal() => tracing::warn!("an upload of encryption keys failed: {error}"),
                sent => sent?,
            }
        }
        drop(exchange);
        if !slow.is_empty() {
            self.await_slow(&slow).await;
        }
        Ok(())
    }

    /// The messages that the machine wants sent to a room, which only verification makes.
    pub async fn room_messages(&self) -> Result<Vec<RoomMessageRequest>, MatrixError> {
        let _exchange = self.exchange.lock().await;
        let outgoing = self.machine.outgoing_requests().await.map_err(failed)?;
        let message = |request: &AnyOutgoingRequest| {
            if let AnyOutgoingRequest::RoomMessage(message) = request { Some((**message).clone()) } else { None }
        };
        Ok(outgoing.iter().filter_map(|outgoing| message(outgoing.request())).collect())
    }

    pub(super) async fn claim(
        &self,
        api: &Api,
        id: &TransactionId,
        claim: &claim_keys::v3::Request,
    ) -> Result<(), MatrixError> {
        let request = api.post(&["keys", "claim"], &json!({"one_time_keys": claim.one_time_keys, "timeout": 5000}));
        self.carry::<claim_keys::v3::Response>(id, request).await.map(drop)
    }

    pub async fn to_device(&self, api: &Api, request: &ToDeviceRequest) -> Result<(), MatrixError> {
        let path = ["sendToDevice", &request.event_type.to_string(), request.txn_id.as_str()];
        let put = api.put(&path, &json!({"messages": request.messages}));
        self.carry::<send_event_to_device::v3::Response>(&request.txn_id, put).await.map(drop)
    }

    pub async fn upload_signatures(
        &self,
        api: &Api,
        id: &TransactionId,
        upload: &upload_signatures::v3::Request,
    ) -> Result<(), MatrixError> {
        let request = api.post(&["keys", "signatures", "upload"], &json!(upload.signed_keys));
        self.carry::<upload_signatures::v3::Response>(id, request).await.map(drop)
    }

    pub async fn carry<R>(&self, id: &TransactionId, request: Request<'_>) -> Result<R, MatrixError>
    where
        R: IncomingResponse,
        for<'a> &'a R: Into<AnyIncomingResponse<'a>>,
    {
        let body = request.body().await?;
        let response = R::try_from_http_response(http::Response::new(body)).or(Err(MatrixError::Malformed))?;
        let incoming: AnyIncomingResponse<'_> = (&response).into();
        self.machine.mark_request_as_sent(id, incoming).await.map_err(failed)?;
        Ok(response)
    }
}
