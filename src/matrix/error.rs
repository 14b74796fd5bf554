//! The Matrix client's failures, sorted by what they prove.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(1);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);
const DEVICE_LIMIT: &str = "M_TOO_MANY_DEVICES";
const POLICY: [&str; 5] = [
    "M_TERMS_NOT_SIGNED",
    "M_CONSENT_NOT_GIVEN",
    "M_USER_SUSPENDED",
    "M_RESOURCE_LIMIT_EXCEEDED",
    "M_USER_LIMIT_EXCEEDED",
];

/// No variant holds the server's prose, so none can leak it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum MatrixError {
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
    /// It may be lifted, and the sign-in then works again.
    #[error("the account is locked")]
    Locked,
    #[error("the answer is not a homeserver's")]
    Malformed,
    #[error("the answer is too large")]
    TooLarge,
    /// A Matrix error that a repeat would get too. `session` is set when it asks for a password.
    #[error("the homeserver refused it (HTTP {status})")]
    Refused { status: u16, code: String, session: Option<String> },
    #[error("{0}")]
    Rejected(#[from] Rejection),
    #[error("no room has that alias")]
    AliasUnknown,
    #[error("the homeserver did not let the account join the room")]
    JoinRefused,
    #[error("the room is encrypted, and the token's device has another client's keys; set a password")]
    ForeignKeys,
    /// Only the error's type is kept, since its text can quote key material.
    #[error("the encryption store cannot be read or written ({0})")]
    KeyStore(&'static str),
    #[error("the sign-in could not be saved: {0}")]
    LoginNotSaved(#[source] Arc<dyn Error + Send + Sync>),
}

/// Trying again would only repeat these.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Rejection {
    #[error("the homeserver rejected the access token; sign in again")]
    Token,
    #[error("the access token belongs to another user")]
    OtherAccount,
    #[error("the homeserver rejected the password")]
    Password,
    #[error("that homeserver does not host the account's server name")]
    OtherServer,
    #[error("the homeserver does not offer password sign-in")]
    NoPasswords,
    #[error("the sign-in through the browser has ended; sign in again")]
    BrowserSignIn,
    #[error("the account is deactivated")]
    Deactivated,
    #[error("the account has as many devices as the homeserver allows")]
    DeviceLimit,
    #[error("the homeserver's policy forbids this sign-in")]
    Policy,
}

impl MatrixError {
    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == wanted)
    }

    /// Set if the server has refused the account as such, whatever the request was.
    pub fn about_account(&self) -> Option<Rejection> {
        match self {
            _ if self.has_code("M_USER_DEACTIVATED") => Some(Rejection::Deactivated),
            _ if self.has_code(DEVICE_LIMIT) => Some(Rejection::DeviceLimit),
            _ => POLICY.into_iter().any(|code| self.has_code(code)).then_some(Rejection::Policy),
        }
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused { .. })
    }

    /// A refusal as the cause that it has for this request.
    pub fn refused_as(self, cause: Self) -> Self {
        if self.is_refusal() { cause } else { self }
    }

    /// Whether the server may have acted on the request all the same.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Server | Self::Malformed | Self::TooLarge)
    }

    pub fn retry_after(&self) -> Duration {
        if let Self::RateLimited(pause) = self { *pause } else { Duration::ZERO }
    }

    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Rejected(_))
    }

    /// Whether the same request may work later.
    pub fn is_temporary(&self) -> bool {
        self.is_ambiguous()
            || matches!(self, Self::Unreachable | Self::Certificate | Self::RateLimited(_) | Self::Locked)
    }
}

impl From<reqwest::Error> for MatrixError {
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

pub fn failure(status: u16, body: &[u8], retry_after: Option<Duration>) -> MatrixError {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let text = |key: &str| body[key].as_str().map(str::to_owned);
    let says = |words: &str| body["error"].as_str().is_some_and(|error| error.contains(words));
    match (status, text("errcode"), text("session")) {
        (429, ..) => {
            let asked = body["retry_after_ms"].as_u64().map(Duration::from_millis).or(retry_after);
            MatrixError::RateLimited(asked.unwrap_or(DEFAULT_RETRY_AFTER).min(MAX_RETRY_AFTER))
        }
        (408 | 500.., ..) => MatrixError::Server,
        (_, Some(code), _) if code == "M_USER_LOCKED" => MatrixError::Locked,
        // Matrix Authentication Service gives these the code of a wrong password, so only its words tell them apart.
        (403, Some(_), None) if says("device limit") => {
            MatrixError::Refused { status, code: DEVICE_LIMIT.into(), session: None }
        }
        (403, Some(_), None) if says("by the policy") => {
            MatrixError::Refused { status, code: POLICY[0].into(), session: None }
        }
        // A proxy in front of the homeserver refuses a large body with a page of its own.
        (413, code, _) => MatrixError::Refused { status, code: code.unwrap_or_default(), session: None },
        (_, None, None) => MatrixError::Malformed,
        (_, code, session) => MatrixError::Refused { status, code: code.unwrap_or_default(), session },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_sorted_by_status_and_code() {
        let wait = |millis| MatrixError::RateLimited(Duration::from_millis(millis));
        let forbidden = MatrixError::Refused { status: 403, code: "M_FORBIDDEN".into(), session: None };
        for (status, body, expected) in [
            (502, "<html>403 Forbidden M_UNKNOWN_TOKEN</html>", MatrixError::Server),
            (404, "<html>Not found</html>", MatrixError::Malformed),
            (403, r#"{"errcode":"M_FORBIDDEN","error":"secret"}"#, forbidden),
            (429, r#"{"retry_after_ms":700}"#, wait(700)),
            (429, r#"{"retry_after_ms":99999999999}"#, wait(600_000)),
            (429, "slow down", wait(1000)),
        ] {
            assert_eq!(format!("{:?}", failure(status, body.as_bytes(), None)), format!("{expected:?}"), "{body}");
        }
    }
}
