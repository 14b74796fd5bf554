//! Carries the machine's requests to the server, and its answers back.

use matrix_sdk_crypto::types::requests::{AnyIncomingResponse, AnyOutgoingRequest, KeysQueryRequest, ToDeviceRequest};
use ruma::TransactionId;
use ruma::api::IncomingResponse;
use ruma::api::client::keys::{claim_keys, get_keys, upload_keys, upload_signatures};
use ruma::api::client::to_device::send_event_to_device;
use serde_json::json;

use super::machine::{Crypto, failed};
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::matrix::http::request::Request;

impl Crypto {
    /// Sends what the machine has waiting: our keys, and questions about others'.
    pub async fn flush(&self, api: &Api) -> Result<(), MatrixError> {
        let _exchange = self.exchange.lock().await;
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
                    self.query(api, id, query).await?;
                    Ok(())
                }
                AnyOutgoingRequest::KeysClaim(claim) => self.claim(api, id, claim).await,
                AnyOutgoingRequest::ToDeviceRequest(request) => self.to_device(api, request).await,
                AnyOutgoingRequest::SignatureUpload(upload) => self.upload_signatures(api, id, upload).await,
                // Only interactive verification makes these, and we never start or accept one.
                AnyOutgoingRequest::RoomMessage(_) => Ok(()),
            };
            match sent {
                Err(error) if error.is_refusal() => tracing::warn!("an upload of encryption keys failed: {error}"),
                sent => sent?,
            }
        }
        Ok(())
    }

    pub(super) async fn query(
        &self,
        api: &Api,
        id: &TransactionId,
        query: &KeysQueryRequest,
    ) -> Result<get_keys::v3::Response, MatrixError> {
        self.carry(id, api.post(&["keys", "query"], &json!({"device_keys": query.device_keys}))).await
    }

    pub(super) async fn claim(
        &self,
        api: &Api,
        id: &TransactionId,
        claim: &claim_keys::v3::Request,
    ) -> Result<(), MatrixError> {
        let request = api.post(&["keys", "claim"], &json!({"one_time_keys": claim.one_time_keys}));
        self.carry::<claim_keys::v3::Response>(id, request).await.map(drop)
    }

    pub(super) async fn to_device(&self, api: &Api, request: &ToDeviceRequest) -> Result<(), MatrixError> {
        let path = ["sendToDevice", &request.event_type.to_string(), request.txn_id.as_str()];
        let put = api.put(&path, &json!({"messages": request.messages}));
        self.carry::<send_event_to_device::v3::Response>(&request.txn_id, put).await.map(drop)
    }

    pub(super) async fn upload_signatures(
        &self,
        api: &Api,
        id: &TransactionId,
        upload: &upload_signatures::v3::Request,
    ) -> Result<(), MatrixError> {
        let request = api.post(&["keys", "signatures", "upload"], &json!(upload.signed_keys));
        self.carry::<upload_signatures::v3::Response>(id, request).await.map(drop)
    }

    pub(super) async fn carry<R>(&self, id: &TransactionId, request: Request<'_>) -> Result<R, MatrixError>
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
