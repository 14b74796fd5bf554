//! Why git did not do something. In each case the workspace and the copy are as they were.

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed")]
    Missing,
    #[error("the folder is in no repository")]
    NoRepository,
    #[error("the repository has no commit")]
    NoCommit,
    #[error("no branch is checked out")]
    Detached,
    #[error("the branch no longer exists")]
    BranchGone,
    #[error("the branch is in a merge or a rebase, or checked out in another folder")]
    BranchBusy,
    #[error("both sides have changed {0:?}")]
    Conflict(Vec<String>),
    #[error("uncommitted changes are in the way: {0:?}")]
    InTheWay(Vec<String>),
    /// Its text may hold paths, and whatever a repository's files make git say.
    #[error("{0}")]
    Failed(String),
}

impl From<std::io::Error> for GitError {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, GitError>;
