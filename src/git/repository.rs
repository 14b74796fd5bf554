//! A workspace's repository. Its own config is in force here, so these commands touch only refs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{GitError, Result};
use super::run::Git;

/// As it was found, whatever its config says later. Its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    pub root: PathBuf,
    /// These two differ in a linked worktree.
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Repository {
    /// The one that holds `folder`.
    pub fn find(folder: &Path) -> Result<Self> {
        let root = folder.ancestors().find(|it| it.join(".git").exists()).ok_or(GitError::NoRepository)?;
        let path = |option| Git::at(&root.join(".git")).text(&["rev-parse", "--path-format=absolute", option]);
        Ok(Self { root: root.into(), git_dir: path("--git-dir")?.into(), common_dir: path("--git-common-dir")?.into() })
    }

    pub(super) fn git(&self) -> Git {
        Git::at(&self.git_dir)
    }

    pub(super) fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.git().optional(&["config", "--get", key])?.filter(|value| !value.is_empty()))
    }

    /// Its user's name and address, or else ours.
    pub(super) fn identity(&self) -> Result<[(&'static str, String); 2]> {
        let value = |key, default: &str| Ok::<_, GitError>((key, self.setting(key)?.unwrap_or(default.into())));
        Ok([value("user.name", "dsh-parley")?, value("user.email", "dsh-parley@localhost")?])
    }

    /// `name` is `HEAD` or starts with `refs/`.
    pub(super) fn commit_of(&self, name: &str) -> Result<Option<String>> {
        self.git().optional(&["rev-parse", "--quiet", "--verify", name])
    }

    /// The ref that is checked out.
    pub(super) fn branch(&self) -> Result<Option<String>> {
        Ok(self.git().optional(&["symbolic-ref", "--quiet", "HEAD"])?.filter(|name| name.starts_with("refs/heads/")))
    }

    /// That ref and its commit, from which a task can begin.
    pub fn present(&self) -> Result<(String, String)> {
        let branch = self.branch()?.ok_or(GitError::Detached)?;
        let commit = self.commit_of(&branch)?.ok_or(GitError::NoCommit)?;
        Ok((branch, commit))
    }

    /// In how many of its folders a ref is checked out.
    pub(super) fn checkouts_of(&self, branch: &str) -> Result<usize> {
        let fields = self.git().names(&["worktree", "list", "--porcelain", "-z"])?;
        Ok(fields.iter().filter(|field| field.strip_prefix("branch ") == Some(branch)).count())
    }

    /// Git writes through a link, which could lead out of the sandbox.
    pub(super) fn refuse_links(&self, paths: &[&str]) -> Result<()> {
        let within = |folder: &PathBuf, path| Path::new(path).ancestors().any(|it| folder.join(it).is_symlink());
        match paths.iter().find(|path| within(&self.git_dir, **path) || within(&self.common_dir, **path)) {
            Some(path) => Err(GitError::Failed(format!("{path} in the repository is a link"))),
            None => Ok(()),
        }
    }

    /// Moves a ref if it is still at `from`. `None` stands for a ref that does not exist.
    pub(super) fn move_ref(&self, name: &str, from: Option<&str>, to: Option<&str>) -> Result<()> {
        self.refuse_links(&[name, &format!("logs/{name}"), "logs/HEAD", "packed-refs"])?;
        // Later releases of git also take hooks from the config.
        let hooks = self.git().optional(&["config", "--name-only", "--get-regexp", r"^hook\..*\.command$"])?;
        let hooks = hooks.iter().flat_map(|keys| keys.lines()).filter_map(|key| key.strip_suffix(".command"));
        let git = hooks.fold(self.git(), |git, hook| git.config(&format!("{hook}.enabled"), "false"));
        let change = to.map_or(["-d", name], |to| [name, to]);
        git.text(&[&["update-ref", "--no-deref", "-m", "dsh-parley"][..], &change, &[from.unwrap_or("")]].concat())
            .map(drop)
    }

    /// Makes a branch for a commit, and gives its ref. A name that another commit has gets a number.
    pub(super) fn add_branch(&self, name: &str, commit: &str) -> Result<String> {
        for number in 1..100 {
            let branch = if number == 1 { format!("refs/heads/{name}") } else { format!("refs/heads/{name}-{number}") };
            match self.commit_of(&branch)? {
                None => return self.move_ref(&branch, None, Some(commit)).map(|()| branch),
                Some(other) if other == commit && self.checkouts_of(&branch)? == 0 => return Ok(branch),
                Some(_) => {}
            }
        }
        Err(GitError::Failed(format!("there are too many branches like {name}")))
    }
}

/// A ref as people write it.
pub fn short(branch: &str) -> &str {
    branch.strip_prefix("refs/heads/").unwrap_or(branch)
}
