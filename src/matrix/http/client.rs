//! HTTP with a bound on every wait and every body.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Certificate, Client, RequestBuilder, Response};

use crate::matrix::error::{MatrixError, failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;
const MAX_ERROR_BYTES: usize = 64 << 10;

/// A client that trusts the system's roots and `NODE_EXTRA_CA_CERTS`, and obeys the proxy variables.
pub fn client() -> Result<Client, MatrixError> {
    // Fails only when an earlier start has installed it.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and builds with a C compiler alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        Client::builder()
            .user_agent(concat!("dsh-parley/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::custom(follow_unless_downgraded))
    };
    let extra = std::env::var_os("NODE_EXTRA_CA_CERTS")
        .and_then(|path| Certificate::from_pem_bundle(&std::fs::read(path).ok()?).ok())
        .unwrap_or_default();
    // A container with no system roots must still reach a plain or privately signed homeserver.
    let client = builder().tls_certs_merge(extra.clone()).build().or_else(|_| builder().tls_certs_only(extra).build());
    client.map_err(|_| MatrixError::Certificate)
}

/// A redirect from HTTPS to plain HTTP could expose a body, or aim us at a service on this machine.
fn follow_unless_downgraded(attempt: Attempt<'_>) -> Action {
    let downgraded = attempt.url().scheme() != "https" && attempt.previous().iter().any(|url| url.scheme() == "https");
    if downgraded || attempt.previous().len() > MAX_REDIRECTS { attempt.stop() } else { attempt.follow() }
}

/// Sends `request` and gives the body of a successful answer, if it is within `limit` bytes.
pub async fn fetch(request: RequestBuilder, limit: usize) -> Result<Vec<u8>, MatrixError> {
    successful(request.send().await?, limit).await
}

pub async fn body(response: &mut Response, limit: usize) -> Result<Vec<u8>, MatrixError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(MatrixError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub async fn successful(mut response: Response, limit: usize) -> Result<Vec<u8>, MatrixError> {
    let status = response.status();
    let body = body(&mut response, if status.is_success() { limit } else { MAX_ERROR_BYTES }).await?;
    if status.is_success() {
        return Ok(body);
    }
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(failure(status.as_u16(), &body, retry_after.map(Duration::from_secs)))
}
