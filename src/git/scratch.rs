//! A repository of our own for one operation. It reads a workspace's objects, and only the user's global config.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::error::Result;
use super::repository::Repository;
use super::run::{Git, line, read};
use crate::{files, private};

/// The settings of a repository that say how its files are stored, and name no program.
const HARMLESS: [&str; 5] = ["core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase"];

/// One operation at a time in `home`, also across a reload, which lets the last one finish.
pub fn lock(home: &Path) -> Result<File> {
    private::directory(home)?;
    let file = private::file(&home.join("lock"))?;
    file.lock()?;
    Ok(file)
}

pub struct Scratch<'a> {
    pub repository: &'a Repository,
    /// It has no files, so no attribute of theirs hides a change or merges it in its own way.
    pub git: Git,
    folder: PathBuf,
    _lock: File,
}

/// A folder's files.
pub struct Snapshot {
    pub tree: String,
    /// It has submodules that are not empty, or other repositories. Their files are not in the tree.
    pub has_repositories: bool,
}

impl<'a> Scratch<'a> {
    /// `home` must be out of every agent's reach, which the temp folder is not.
    pub fn new(home: &Path, repository: &'a Repository) -> Result<Self> {
        let (_lock, folder, common) = (lock(home)?, home.join("scratch"), &repository.common_dir);
        let _ = fs::remove_dir_all(&folder);
        let format = format!("--object-format={}", repository.git().text(&["rev-parse", "--show-object-format"])?);
        let mut git = Git::at(&folder);
        git.text(&["init", "--quiet", "--bare", "--template=", &format])?;
        git = git.with("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&common.join("objects")));
        git = git.config("lfs.storage", common.join("lfs"));
        for key in HARMLESS {
            git = repository.setting(key)?.into_iter().fold(git, |git, value| git.config(key, value));
        }
        git = repository.identity()?.into_iter().fold(git, |git, (key, value)| git.config(key, value));
        fs::create_dir(folder.join("info"))?;
        let halves = files::names(&repository.git_dir).filter(|name| name.starts_with("sharedindex."));
        let halves = halves.map(|name| (repository.git_dir.join(&name), name));
        for (from, name) in ["shallow", "info/exclude"].map(|it| (common.join(it), it.into())).into_iter().chain(halves)
        {
            if from.is_file() {
                fs::copy(from, folder.join(name))?;
            }
        }
        Ok(Self { repository, git, folder, _lock })
    }

    /// Starts our index from the workspace's, which knows the files that have not changed.
    pub fn copy_index(&self) -> Result<()> {
        let (theirs, ours) = (self.repository.git_dir.join("index"), self.folder.join("index"));
        if theirs.is_file() {
            fs::copy(&theirs, &ours)?;
            File::options().write(true).open(ours)?.set_modified(theirs.metadata()?.modified()?)?;
        }
        Ok(())
    }

    /// Adds to our index what has changed in `root`, as far as that matches `pathspec` and is not ignored.
    pub fn snapshot(&self, root: &Path, pathspec: &str) -> Result<Snapshot> {
        let git = self.git.clone().in_folder(root);
        let (tracked, others) =
            (git.bytes(&["ls-files", "-z", "-s"])?, git.bytes(&["ls-files", "-z", "-o", "--exclude-standard"])?);
        let submodules = tracked.split(|byte| *byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        let submodules: Vec<_> = submodules.filter_map(|entry| entry.splitn(2, |byte| *byte == b'\t').nth(1)).collect();
        let nested: Vec<_> = others.split(|byte| *byte == 0).filter(|name| name.ends_with(b"/")).collect();
        // Git would ask each submodule whether it has changed, under that submodule's own config.
        git.fed(&["update-index", "-z", "--skip-worktree", "--stdin"], &submodules.join(&0))?;
        let excluded = nested.iter().map(|name| [b":(exclude,literal)", *name].concat());
        let pathspecs = [pathspec.as_bytes().to_vec()].into_iter().chain(excluded).collect::<Vec<_>>().join(&0);
        git.fed(&["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], &pathspecs)?;
        let has_files = |path: &&[u8]| files::names(&root.join(&*String::from_utf8_lossy(path))).next().is_some();
        Ok(Snapshot {
            tree: git.text(&["write-tree"])?,
            has_repositories: !nested.is_empty() || submodules.iter().any(has_files),
        })
    }

    pub fn commit(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        Ok(line(read(self.git.fed(&["commit-tree", "--no-gpg-sign", "-p", parent, tree], message.as_bytes())?, 100)?))
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.text(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")])
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(self.git.optional(&["merge-base", "--is-ancestor", older, newer])?.is_some())
    }

    /// Takes in a copy's commits, without the history of those that are `known`.
    pub fn take_from(&self, objects: &Path, commits: &[&str], known: &[&str]) -> Result<()> {
        let both = [&self.repository.common_dir.join("objects"), objects].map(quoted);
        let both = both.join(if cfg!(windows) { ";" } else { ":" });
        send(&self.git.clone().with("GIT_ALTERNATE_OBJECT_DIRECTORIES", both), &self.git, commits, known)
    }

    /// Gives the workspace's repository our commits.
    pub fn give(&self, commits: &[&str], known: &[&str]) -> Result<()> {
        self.repository.refuse_links(&["objects/pack"])?;
        let theirs = self.git.clone().with("GIT_OBJECT_DIRECTORY", self.repository.common_dir.join("objects"));
        send(&self.git, &theirs, commits, known)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// The receiver works out each object's name anew, and checks its form and all that it points to.
fn send(from: &Git, to: &Git, commits: &[&str], known: &[&str]) -> Result<()> {
    let lines = commits.iter().map(|it| format!("{it}\n")).chain(known.iter().map(|it| format!("^{it}\n")));
    let pack = from.fed(&["pack-objects", "--quiet", "--revs", "--stdout"], lines.collect::<String>().as_bytes())?;
    to.attempt(&["index-pack", "--strict", "--stdin"], Some(pack))?.success().map(drop)
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
