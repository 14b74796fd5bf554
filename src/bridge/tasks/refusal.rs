//! Why something was not done with a task, in a room's words.

use crate::bridge::error::BridgeError;
use crate::bridge::texts::catalogue::{Language, words};
use crate::git::error::GitError;
use crate::journal::error::JournalError;
use crate::text;

const MAX_NAMED: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The ID of a text in `texts/`.
    #[error("{0}")]
    Said(&'static str),
    #[error("{0}")]
    Git(#[from] GitError),
    #[error("{0}")]
    Failed(#[from] BridgeError),
}

impl From<JournalError> for Refusal {
    fn from(error: JournalError) -> Self {
        Self::Failed(error.into())
    }
}

impl Refusal {
    /// What git says may hold paths, so it is for a `private` room.
    pub fn words(&self, language: Language, private: bool) -> String {
        let named = |files: &[String]| {
            let names = files.iter().take(MAX_NAMED).map(|name| text::line(name, 100));
            names.chain((files.len() > MAX_NAMED).then(|| "…".into())).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Said(id) => words!(language, id),
            Self::Failed(error) => {
                words!(language, "command-failed", cause = serde_json::json!(error.detail()).as_str())
            }
            Self::Git(GitError::Missing) => words!(language, "git-missing"),
            Self::Git(GitError::NoRepository) => words!(language, "no-repository"),
            Self::Git(GitError::NoCommit) => words!(language, "no-commit"),
            Self::Git(GitError::Detached) => words!(language, "detached"),
            Self::Git(GitError::BranchGone) => words!(language, "branch-gone"),
            Self::Git(GitError::BranchBusy) => words!(language, "branch-busy"),
            Self::Git(GitError::Conflict(files)) => words!(language, "conflict", files = named(files)),
            Self::Git(GitError::InTheWay(files)) => words!(language, "in-the-way", files = named(files)),
            Self::Git(GitError::Failed(why)) if private => words!(language, "git-says", why = text::line(why, 400)),
            Self::Git(GitError::Failed(why)) => {
                tracing::warn!("git failed: {}", text::line(why, 400));
                words!(language, "git-failed")
            }
        }
    }
}
