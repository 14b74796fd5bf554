//! What has changed, in a task's copy or in a workspace.

use std::path::Path;

use super::copy::{State, WorkingCopy};
use super::error::Result;
use super::repository::Repository;
use super::run::{line, read};
use super::scratch::Scratch;

const MAX_PATCH: u64 = 8 << 20;

pub struct Changes {
    /// Identifies these changes: equal changes have the same ID, and no others do.
    pub id: String,
    pub files: Vec<ChangedFile>,
    /// Absent if it is too large to show.
    pub patch: Option<String>,
    pub has_repositories: bool,
}

pub struct ChangedFile {
    pub name: String,
    /// Added and deleted. Absent for a binary file.
    pub lines: Option<(u64, u64)>,
}

impl State {
    pub fn id(&self) -> String {
        format!("{} {}", self.base, self.files.tree)
    }
}

fn between(scratch: &Scratch<'_>, [old, new]: [&str; 2], pathspec: &str) -> Result<(Vec<ChangedFile>, Option<String>)> {
    let diff = |form| ["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", form, old, new, "--", pathspec];
    let file = |line: &str| {
        let [added, deleted, name] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else { return None };
        Some(ChangedFile { name: name.into(), lines: added.parse().ok().zip(deleted.parse().ok()) })
    };
    let files = scratch.git.text(&diff("--numstat"))?.lines().filter_map(file).collect();
    let patch = read(scratch.git.attempt(&diff("--patch"), None)?.success()?, MAX_PATCH + 1)?;
    Ok((files, (patch.len() as u64 <= MAX_PATCH).then(|| line(patch))))
}

/// Since the task began, or since it last took in its branch.
pub fn of_copy(copy: &WorkingCopy) -> Result<Changes> {
    let scratch = Scratch::new(&copy.home, &copy.origin.repository)?;
    let state = copy.read(&scratch)?;
    let (files, patch) = between(&scratch, [&state.base, &state.files.tree], ".")?;
    Ok(Changes { id: state.id(), files, patch, has_repositories: state.files.has_repositories })
}

/// In one folder of a repository, since the last commit. Nothing there is written.
pub fn of_folder(home: &Path, folder: &Path) -> Result<Changes> {
    let repository = Repository::find(folder)?;
    let scratch = Scratch::new(home, &repository)?;
    let pathspec = format!(":(literal)./{}", folder.strip_prefix(&repository.root).unwrap_or(folder).display());
    let last = repository.commit_of("HEAD")?.map_or_else(|| scratch.git.text(&["mktree"]), Ok)?;
    scratch.copy_index()?;
    let now = scratch.snapshot(&repository.root, &pathspec)?;
    let (files, patch) = between(&scratch, [&last, &now.tree], &pathspec)?;
    Ok(Changes { id: now.tree, files, patch, has_repositories: false })
}
