//! A request's failures, sorted by what they prove.

use std::error::Error;
use std::time::Duration;

use serde_json::Value;

use crate::matrix::journal::JournalError;
use crate::matrix::status::Detail;

const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(1);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);

/// No variant holds the server's prose, so none can leak it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ApiError {
    #[error("the homeserver cannot be reached")]
    Unreachable,
    #[error("the homeserver's TLS certificate is not trusted")]
    Certificate,
    /// The request left, and no whole answer came back.
    #[error("the homeserver's answer did not arrive")]
    Interrupted,
    #[error("the homeserver is limiting our rate, and asks for a wait of {} s", .0.as_secs_f64().ceil())]
    RateLimited(Duration),
    #[error("the homeserver answered with an error")]
    Server,
    #[error("the answer is not a homeserver's")]
    Malformed,
    #[error("the answer is too large")]
    TooLarge,
    /// A Matrix error that a repeat would get too. `session` is set when it asks for a password.
    #[error("the homeserver refused it (HTTP {status})")]
    Refused { status: u16, code: String, session: Option<String> },
    #[error("{0}")]
    Local(Detail),
}

impl ApiError {
    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == wanted)
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused { .. })
    }

    /// A refusal as the cause that it has for this request.
    pub fn refused_as(self, cause: Detail) -> Self {
        if self.is_refusal() { cause.into() } else { self }
    }

    /// Whether the server may have acted on the request all the same.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Server | Self::Malformed | Self::TooLarge)
    }

    pub fn retry_after(&self) -> Duration {
        if let Self::RateLimited(pause) = self { *pause } else { Duration::ZERO }
    }

    pub fn detail(&self) -> Detail {
        match self {
            Self::Unreachable | Self::Interrupted => Detail::ServerUnreachable,
            Self::Certificate => Detail::CertificateUntrusted,
            Self::Malformed => Detail::NotAHomeserver,
            Self::RateLimited(_) => Detail::RateLimited,
            Self::Server | Self::TooLarge | Self::Refused { .. } => Detail::ServerError,
            Self::Local(detail) => *detail,
        }
    }
}

impl From<Detail> for ApiError {
    fn from(detail: Detail) -> Self {
        Self::Local(detail)
    }
}

impl From<JournalError> for ApiError {
    fn from(error: JournalError) -> Self {
        Self::Local(error.0)
    }
}

impl From<reqwest::Error> for ApiError {
    fn from(error: reqwest::Error) -> Self {
        if names_certificate(&error) {
            Self::Certificate
        } else if error.is_connect() || error.is_builder() {
            Self::Unreachable
        } else {
            Self::Interrupted
        }
    }
}

fn names_certificate(error: &(dyn Error + 'static)) -> bool {
    // `io::Error::source` skips the error that it wraps.
    let wrapped = error.downcast_ref::<std::io::Error>().and_then(|io| io.get_ref()).map(|inner| inner as _);
    matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
        || wrapped.or(error.source()).is_some_and(names_certificate)
}

pub(super) fn failure(status: u16, body: &[u8], retry_after: Option<Duration>) -> ApiError {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let text = |key: &str| body[key].as_str().map(str::to_owned);
    match (status, text("errcode"), text("session")) {
        (429, ..) => {
            let asked = body["retry_after_ms"].as_u64().map(Duration::from_millis).or(retry_after);
            ApiError::RateLimited(asked.unwrap_or(DEFAULT_RETRY_AFTER).min(MAX_RETRY_AFTER))
        }
        (408 | 500.., ..) => ApiError::Server,
        // A proxy in front of the homeserver refuses a large body with a page of its own.
        (413, code, _) => ApiError::Refused { status, code: code.unwrap_or_default(), session: None },
        (_, None, None) => ApiError::Malformed,
        (_, code, session) => ApiError::Refused { status, code: code.unwrap_or_default(), session },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_sorted_by_status_and_code_and_never_by_prose() {
        let wait = |millis| ApiError::RateLimited(Duration::from_millis(millis));
        let forbidden = ApiError::Refused { status: 403, code: "M_FORBIDDEN".into(), session: None };
        for (status, body, expected) in [
            (502, "<html>403 Forbidden M_UNKNOWN_TOKEN</html>", ApiError::Server),
            (404, "<html>Not found</html>", ApiError::Malformed),
            (403, r#"{"errcode":"M_FORBIDDEN","error":"secret"}"#, forbidden),
            (429, r#"{"retry_after_ms":700}"#, wait(700)),
            (429, r#"{"retry_after_ms":99999999999}"#, wait(600_000)),
            (429, "slow down", wait(1000)),
        ] {
            assert_eq!(failure(status, body.as_bytes(), None), expected, "{body}");
        }
    }
}
