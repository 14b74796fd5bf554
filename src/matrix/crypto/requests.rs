//! Carries the machine's requests to the server, and its answers back.

use matrix_sdk_crypto::types::requests::{
    AnyIncomingResponse, AnyOutgoingRequest, RoomMessageRequest, ToDeviceRequest,
};
use ruma::TransactionId;
use ruma::api::IncomingResponse;
use ruma::api::client::keys::{upload_keys, upload_signatures};
use ruma::api::client::to_device::send_event_to_device;
use ruma::events::ToDeviceEventType;
use serde_json::json;

use super::machine::Crypto;
use super::store::failed;
use crate::backoff::Backoff;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::http::request::Request;

impl Crypto {
    /// Publishes the keys of ours that the server lacks.
    pub async fn upload_keys(&self, api: &Api) -> Result<(), MatrixError> {
        let _uploading = self.uploading.lock().await;
        for outgoing in self.machine.outgoing_requests().await.map_err(failed)? {
            let AnyOutgoingRequest::KeysUpload(upload) = outgoing.request() else { continue };
            let mut body = json!({"one_time_keys": upload.one_time_keys, "fallback_keys": upload.fallback_keys});
            if let Some(keys) = &upload.device_keys {
                body["device_keys"] = json!(keys);
            }
            let request = api.post(&["keys", "upload"], &body);
            let sent = self.carry::<upload_keys::v3::Response>(outgoing.request_id(), request).await;
            self.rollback.note_use();
            // Dendrite refuses one-time keys with a body that is no Matrix error.
            let is_refusal = |error: &MatrixError| {
                error.is_refusal() || (matches!(error, MatrixError::Malformed) && upload.device_keys.is_none())
            };
            match sent {
                Err(error) if is_refusal(&error) => tracing::warn!("an upload of encryption keys failed: {error}"),
                sent => drop(sent?),
            }
        }
        Ok(())
    }

    /// Sends what the machine has waiting for other devices.
    pub async fn flush(&self, api: &Api) -> Result<(), MatrixError> {
        let _flushing = self.flushing.lock().await;
        for outgoing in self.machine.outgoing_requests().await.map_err(failed)? {
            let sent = match outgoing.request() {
                AnyOutgoingRequest::ToDeviceRequest(request) => self.to_device(api, request).await,
                AnyOutgoingRequest::SignatureUpload(upload) => {
                    self.upload_signatures(api, outgoing.request_id(), upload).await
                }
                // See `upload_keys`, `devices`, `claims` and `room_messages`.
                _ => Ok(()),
            };
            match sent {
                Err(error) if error.is_refusal() => tracing::warn!("a message to another device failed: {error}"),
                sent => sent?,
            }
        }
        Ok(())
    }

    /// Apart from the sync that causes them, which must not wait.
    pub async fn keep_flushing(&self, api: &Api) {
        let mut backoff = Backoff::up_to(60);
        loop {
            self.unflushed.notified().await;
            while let Some(error) = self.flush(api).await.err().filter(MatrixError::is_temporary) {
                backoff.pause_at_least(error.retry_after()).await;
            }
            backoff.reset();
        }
    }

    /// The messages that the machine wants sent to a room, which only verification makes.
    pub async fn room_messages(&self) -> Result<Vec<RoomMessageRequest>, MatrixError> {
        let outgoing = self.machine.outgoing_requests().await.map_err(failed)?;
        let message = |request: &AnyOutgoingRequest| {
            if let AnyOutgoingRequest::RoomMessage(message) = request { Some((**message).clone()) } else { None }
        };
        Ok(outgoing.iter().filter_map(|outgoing| message(outgoing.request())).collect())
    }

    pub async fn to_device(&self, api: &Api, request: &ToDeviceRequest) -> Result<(), MatrixError> {
        if request.event_type == ToDeviceEventType::RoomEncrypted {
            self.rollback.note_use();
        }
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
        self.mark_as_sent(id, &response).await?;
        Ok(response)
    }

    pub(super) async fn mark_as_sent<'a>(
        &self,
        id: &TransactionId,
        response: impl Into<AnyIncomingResponse<'a>>,
    ) -> Result<(), MatrixError> {
        let (response, _changing) = (response.into(), self.changing.lock().await);
        self.machine.mark_request_as_sent(id, response).await.map_err(failed)
    }
}
