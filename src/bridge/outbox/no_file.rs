//! Why a post lacks its file.

use serde::{Deserialize, Serialize};

use crate::bridge::texts::catalogue::{Language, words};
use crate::matrix::error::MatrixError;

/// `Display` is what a script is told, and its JSON is a stored format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum NoFile {
    #[error("it is larger than the homeserver allows")]
    TooLarge,
    #[error("the homeserver refused the upload (HTTP {0})")]
    Refused(u16),
    #[error("its upload kept failing")]
    Failing,
    #[error("the copy that was kept of it cannot be read")]
    Unreadable,
}

impl From<&MatrixError> for NoFile {
    fn from(error: &MatrixError) -> Self {
        match *error {
            MatrixError::Refused { status: 413, .. } => Self::TooLarge,
            MatrixError::Refused { status, .. } => Self::Refused(status),
            _ => Self::Failing,
        }
    }
}

impl NoFile {
    pub fn words(self, language: Language) -> String {
        match self {
            Self::TooLarge => words!(language, "file-too-large"),
            Self::Refused(status) => words!(language, "file-refused", status = status),
            Self::Failing => words!(language, "file-failing"),
            Self::Unreadable => words!(language, "file-copy-unreadable"),
        }
    }
}
