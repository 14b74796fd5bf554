//! Why a step of the bridge failed, and the status code that says so.

use std::time::Duration;

use super::status::codes::Detail;
use crate::dsh::host::HostError;
use crate::journal::error::JournalError;
use crate::matrix::error::{MatrixError, Rejection};

#[derive(Debug, thiserror::Error)]
pub enum BridgeError {
    #[error("{0}")]
    Matrix(#[from] MatrixError),
    #[error("{0}")]
    Journal(#[from] JournalError),
    /// The source's text is DSH's, so it goes to the log and nowhere else.
    #[error("{0}")]
    Dsh(Detail, #[source] HostError),
    #[error("{0}: {1}")]
    Files(Detail, #[source] std::io::Error),
    #[error("the setting {0}")]
    Setting(#[from] crate::config::ConfigError),
    /// Nothing failed, but something is not as it must be.
    #[error("{0}")]
    Unready(#[from] Detail),
}

pub type Result<T> = std::result::Result<T, BridgeError>;

/// For `map_err` on a call to DSH.
pub fn dsh(detail: Detail) -> impl Fn(HostError) -> BridgeError {
    move |error| BridgeError::Dsh(detail, error)
}

impl BridgeError {
    pub fn detail(&self) -> Detail {
        match self {
            Self::Matrix(error) => error.into(),
            Self::Journal(error) => error.into(),
            Self::Setting(_) => Detail::InvalidSettings,
            Self::Files(_, error) if error.kind() == std::io::ErrorKind::StorageFull => Detail::DiskFull,
            Self::Dsh(detail, _) | Self::Files(detail, _) | Self::Unready(detail) => *detail,
        }
    }

    pub fn retry_after(&self) -> Duration {
        if let Self::Matrix(error) = self { error.retry_after() } else { Duration::ZERO }
    }

    pub fn wait_seconds(&self) -> Option<u32> {
        Some(self.retry_after().as_secs_f64().ceil() as u32).filter(|wait| *wait > 0)
    }

    /// Trying again would only repeat a rejected sign-in.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Matrix(error) if error.is_rejection())
    }
}

impl From<&MatrixError> for Detail {
    fn from(error: &MatrixError) -> Self {
        match &error.about_account().map_or_else(|| error.clone(), MatrixError::from) {
            MatrixError::Locked => Self::AccountLocked,
            MatrixError::Rejected(Rejection::BrowserSignIn) => Self::SignInEnded,
            MatrixError::Rejected(Rejection::Deactivated) => Self::AccountDeactivated,
            MatrixError::Rejected(Rejection::DeviceLimit) => Self::DeviceLimit,
            MatrixError::Rejected(Rejection::Policy) => Self::PolicyRefused,
            MatrixError::Unreachable | MatrixError::Interrupted => Self::ServerUnreachable,
            MatrixError::Certificate => Self::CertificateUntrusted,
            MatrixError::Malformed => Self::NotAHomeserver,
            MatrixError::RateLimited(_) => Self::RateLimited,
            MatrixError::Server | MatrixError::TooLarge | MatrixError::Refused { .. } => Self::ServerError,
            MatrixError::Rejected(Rejection::Token) => Self::TokenRejected,
            MatrixError::Rejected(Rejection::OtherAccount) => Self::WrongAccount,
            MatrixError::Rejected(Rejection::OtherServer) => Self::WrongHomeserver,
            MatrixError::Rejected(Rejection::Password) => Self::WrongPassword,
            MatrixError::Rejected(Rejection::NoPasswords) => Self::PasswordUnsupported,
            MatrixError::AliasUnknown => Self::RoomAliasUnknown,
            MatrixError::JoinRefused => Self::RoomNotJoined,
            MatrixError::ForeignKeys => Self::EncryptionNeedsPassword,
            MatrixError::KeyStore(_) => Self::CryptoStoreFailed,
            MatrixError::LoginNotSaved(cause) => {
                cause.downcast_ref::<JournalError>().map_or(Self::JournalUnavailable, Self::from)
            }
        }
    }
}

impl From<&JournalError> for Detail {
    fn from(error: &JournalError) -> Self {
        match error {
            JournalError::Locked => Self::JournalLocked,
            JournalError::TooNew => Self::JournalTooNew,
            JournalError::Damaged => Self::JournalDamaged,
            JournalError::DiskFull => Self::DiskFull,
            JournalError::Sqlite(_) | JournalError::Io(_) | JournalError::Value(_) | JournalError::Panicked => {
                Self::JournalUnavailable
            }
        }
    }
}
