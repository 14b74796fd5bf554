//! Merges a task's work, or keeps it as a branch. Either can be done again after a crash at any step.

use std::collections::HashSet;
use std::path::Path;

use super::copy::{Origin, State, WorkingCopy};
use super::error::{GitError, Result};
use super::repository::short;
use super::run::{Git, line, read};
use super::scratch::Scratch;
use crate::files;

/// The files by which git knows that it is in the middle of something.
const UNDER_WAY: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"];

#[derive(Debug, Default)]
pub struct Ended {
    /// The commit of a merge.
    pub commit: Option<String>,
    /// The branches that hold what was not merged.
    pub branches: Vec<String>,
    /// The copy has files that are in none of those.
    pub keeps_folder: bool,
}

/// `None` if the changes are not those that were `shown`.
pub fn merge(copy: &WorkingCopy, shown: &str, message: &str) -> Result<Option<Ended>> {
    let Origin { repository, branch, .. } = &copy.origin;
    let scratch = Scratch::new(&copy.home, repository)?;
    let state = copy.read(&scratch)?;
    if state.id() != shown {
        return Ok(None);
    }
    let is_here = repository.branch()?.as_ref() == Some(branch);
    let is_under_way = UNDER_WAY.iter().any(|name| repository.git_dir.join(name).exists());
    if is_under_way || repository.checkouts_of(branch)? > usize::from(is_here) {
        return Err(GitError::BranchBusy);
    }
    let tip = state.tip.as_deref().ok_or(GitError::BranchGone)?;
    let (tree, mut commit) = (merged_tree(&scratch, &state, tip)?, tip.to_owned());
    // Otherwise the branch has all of it, as after a crash.
    if tree != scratch.tree_of(tip)? {
        commit = scratch.commit(&tree, tip, message)?;
        repository.refuse_links(&["index"])?;
        let index = repository.git_dir.join("index");
        let workspace = is_here.then(|| scratch.git.clone().in_folder(&repository.root).with("GIT_INDEX_FILE", index));
        workspace.iter().try_for_each(|git| refuse_if_in_the_way(git, &repository.root, tip, &commit))?;
        scratch.give(&[&commit], &[tip])?;
        let check_out =
            |from, to| workspace.iter().try_for_each(|it| it.text(&["read-tree", "-m", "-u", from, to]).map(drop));
        check_out(tip, &commit)?;
        repository.move_ref(branch, Some(tip), Some(&commit)).inspect_err(|_| drop(check_out(&commit, tip)))?;
    }
    // The merge is made, so what cannot be kept as a branch stays in the folder.
    let kept = keep(copy, &scratch, &state, None).unwrap_or(Ended { keeps_folder: true, ..Ended::default() });
    Ok(Some(Ended { commit: Some(commit), ..kept }))
}

/// Both sides are given the same parent, so that nothing but the shown changes comes in, whatever became of the branch.
fn merged_tree(scratch: &Scratch<'_>, state: &State, tip: &str) -> Result<String> {
    if state.base == tip {
        return Ok(state.files.tree.clone());
    }
    let ours = scratch.commit(&scratch.tree_of(tip)?, &state.base, "The branch")?;
    let theirs = scratch.commit(&state.files.tree, &state.base, "The task")?;
    let output =
        scratch.git.attempt(&["merge-tree", "--write-tree", "--name-only", "--no-messages", &ours, &theirs], None)?;
    if output.code == Some(1) {
        return Err(GitError::Conflict(line(read(output.stdout, 1 << 20)?).lines().skip(1).map(Into::into).collect()));
    }
    Ok(line(read(output.success()?, 100)?))
}

/// Git itself would overwrite an ignored file, and bring back a deleted one.
fn refuse_if_in_the_way(git: &Git, root: &Path, tip: &str, commit: &str) -> Result<()> {
    git.optional(&["update-index", "-q", "--ignore-submodules", "--refresh"])?;
    let names = |command: &[&str], rest: &[&str]| {
        git.names(&[command, &["-z", "--name-only", "--ignore-submodules"], rest].concat()).map(HashSet::<_>::from_iter)
    };
    let changed = |filter| names(&["diff-tree", "-r"], &[filter, tip, commit]);
    let (unstaged, staged) = (names(&["diff-files"], &[])?, names(&["diff-index", "--cached"], &[tip])?);
    // An attempt that a crash cut off may have put the others in place.
    let pending = names(&["diff-index", "--cached"], &[commit])?;
    let (added, deleted) = (changed("--diff-filter=A")?, changed("--diff-filter=D")?);
    let is_blocked = |name: &str| {
        let is_file = |path: &Path| root.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
        let mut folders = Path::new(name).ancestors().skip(1);
        folders.any(|it| is_file(it) && !deleted.contains(&*it.to_string_lossy()))
            || has_other_files(root, name, &deleted)
    };
    let mut in_the_way: Vec<_> = changed("--diff-filter=ADMT")?.intersection(&pending).cloned().collect();
    in_the_way.retain(|it| unstaged.contains(it) || staged.contains(it) || (added.contains(it) && is_blocked(it)));
    in_the_way.sort();
    if in_the_way.is_empty() { Ok(()) } else { Err(GitError::InTheWay(in_the_way)) }
}

/// Whether there is any file at or below a path, but for those that are `deleted` anyway.
fn has_other_files(root: &Path, name: &str, deleted: &HashSet<String>) -> bool {
    match root.join(name).symlink_metadata() {
        Ok(found) if found.is_dir() => {
            files::names(&root.join(name)).any(|child| has_other_files(root, &format!("{name}/{child}"), deleted))
        }
        found => found.is_ok() && !deleted.contains(name),
    }
}

/// Keeps its commits and its uncommitted files as a branch of the workspace's repository.
pub fn drop_task(copy: &WorkingCopy, message: &str) -> Result<Ended> {
    if !copy.folder.exists() {
        return Ok(Ended::default());
    }
    let scratch = Scratch::new(&copy.home, &copy.origin.repository)?;
    let state = copy.read(&scratch)?;
    let is_committed = state.files.tree == scratch.tree_of(&state.head)?;
    let last =
        if is_committed { state.head.clone() } else { scratch.commit(&state.files.tree, &state.head, message)? };
    keep(copy, &scratch, &state, Some(&last).filter(|last| **last != state.base))
}

fn keep(copy: &WorkingCopy, scratch: &Scratch<'_>, state: &State, last: Option<&String>) -> Result<Ended> {
    let Origin { repository, base, own_branch, .. } = &copy.origin;
    let (commits, mut branches) =
        (Vec::from_iter(last.into_iter().chain(&state.others).map(String::as_str)), Vec::new());
    if !commits.is_empty() {
        scratch.give(&commits, &[base, &state.base])?;
    }
    for commit in commits {
        let is_unused =
            repository.commit_of(own_branch)?.as_ref() == Some(base) && repository.checkouts_of(own_branch)? == 0;
        branches.push(match is_unused {
            true => repository.move_ref(own_branch, Some(base), Some(commit)).map(|()| own_branch.clone())?,
            false => repository.add_branch(short(own_branch), commit)?,
        });
    }
    // Something that we could not stop may still be writing.
    let has_changed = scratch.snapshot(&copy.folder, ".")?.tree != state.files.tree;
    Ok(Ended { commit: None, branches, keeps_folder: has_changed || state.files.has_repositories })
}
