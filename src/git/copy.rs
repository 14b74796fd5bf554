//! A task's copy of a repository. It is a clone, since a sandboxed agent could not commit in a worktree.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{GitError, Result};
use super::repository::{Repository, short};
use super::run::Git;
use super::scratch::{self, Scratch, Snapshot};

/// Where a task began. Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub repository: Repository,
    /// The ref that it is to be merged into, and that ref's commit at the time.
    pub branch: String,
    pub base: String,
    /// Its own ref. Until it ends, that stays at `base` in the workspace, and so keeps that commit's objects.
    pub own_branch: String,
}

/// A task's copy, with the paths that work on it needs.
#[derive(Clone)]
pub struct WorkingCopy {
    /// Holds all copies, and no agent can write it.
    pub home: PathBuf,
    pub folder: PathBuf,
    pub origin: Origin,
}

/// A copy as it is now.
pub(super) struct State {
    pub files: Snapshot,
    pub head: String,
    /// Its other branches and its stashes, as far as they have commits of their own.
    pub others: Vec<String>,
    /// The present commit of the branch that it began from, and the newest of that branch that the copy builds on.
    pub tip: Option<String>,
    pub base: String,
}

impl Origin {
    /// From the present commit. Doing it again for the same name changes nothing.
    pub fn new(folder: &Path, name: &str) -> Result<Self> {
        let repository = Repository::find(folder)?;
        let (branch, base) = repository.present()?;
        // A branch that is called `task` leaves no room for others below it.
        let separator = if repository.commit_of("refs/heads/task")?.is_some() { '-' } else { '/' };
        let own_branch = repository.add_branch(&format!("task{separator}{name}"), &base)?;
        Ok(Self { repository, branch, base, own_branch })
    }

    /// Removes its own branch from the workspace, unless somebody has used that.
    pub fn release(&self) -> Result<()> {
        let Self { repository, base, own_branch, .. } = self;
        if repository.commit_of(own_branch)?.as_ref() == Some(base) && repository.checkouts_of(own_branch)? == 0 {
            repository.move_ref(own_branch, Some(base), None)?;
        }
        Ok(())
    }
}

impl WorkingCopy {
    /// In place of whatever an earlier attempt has left. No agent has been in it yet, so its config is safe.
    pub fn make(&self) -> Result<()> {
        let (Origin { repository, branch, own_branch, .. }, _lock) = (&self.origin, scratch::lock(&self.home)?);
        let _ = std::fs::remove_dir_all(&self.folder);
        let own = short(own_branch);
        let mut settings = vec![("branch.autoSetupMerge", "false".into()), ("push.default", "current".into())];
        settings.extend(repository.identity()?);
        if let Some(url) = repository.setting("remote.origin.url")? {
            let fetch = ("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*".into());
            settings.extend([("remote.origin.url", url), fetch, ("remote.pushDefault", "origin".into())]);
        }
        let options =
            ["clone", "--quiet", "--no-hardlinks", "--template=", "--origin=workspace", "--branch", own, "--"];
        let arguments =
            [&options.map(OsStr::new)[..], &[repository.common_dir.as_ref(), self.folder.as_ref()]].concat();
        let git =
            Git::default().with("GIT_ALLOW_PROTOCOL", "file").config("lfs.storage", repository.common_dir.join("lfs"));
        git.attempt(&arguments, None)?.success()?;
        // So `git pull` brings the present state of the branch that it began from.
        let upstream = format!("branch.{own}.merge");
        settings.push((&upstream, branch.clone()));
        let copy = Git::at(&self.folder.join(".git"));
        settings.iter().try_for_each(|(key, value)| copy.text(&["config", "--", key, value]).map(drop))
    }

    pub(super) fn read(&self, scratch: &Scratch<'_>) -> Result<State> {
        let (Origin { repository, branch, base, .. }, git_dir) = (&self.origin, self.folder.join(".git"));
        let (copy, tip) = (Git::at(&git_dir), repository.commit_of(branch)?);
        let (mut head, mut others) = (base.clone(), Vec::new());
        if git_dir.exists() {
            head = copy.optional(&["rev-parse", "--quiet", "--verify", "HEAD"])?.unwrap_or(head);
            let mut all = copy.text(&["for-each-ref", "--format=%(objectname)", "refs/heads"])?;
            if copy.optional(&["rev-parse", "--quiet", "--verify", "refs/stash"])?.is_some() {
                all.extend(["\n", &copy.text(&["rev-list", "--walk-reflogs", "refs/stash"])?]);
            }
            others.extend(all.split_whitespace().map(str::to_owned));
        }
        let known = Vec::from_iter([base].into_iter().chain(&tip).map(String::as_str));
        let commits = Vec::from_iter(others.iter().chain([&head]).map(String::as_str));
        if !commits.iter().chain(&known).all(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            return Err(GitError::Failed("the copy's refs are damaged".into()));
        }
        scratch.take_from(&git_dir.join("objects"), &commits, &known)?;
        let own = scratch.git.text(&[&["rev-list"][..], &commits, &["--not", &head], &known].concat())?;
        others.retain(|commit| own.contains(commit));
        let common = tip.as_ref().map_or(Ok(None), |tip| scratch.git.optional(&["merge-base", tip, &head]))?;
        let base = match common {
            Some(common) if scratch.is_ancestor(base, &common)? => common,
            _ => base.clone(),
        };
        scratch.git.text(&["read-tree", &head])?;
        Ok(State { files: scratch.snapshot(&self.folder, ".")?, head, others, tip, base })
    }
}
