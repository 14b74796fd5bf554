//! With real git.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::changes;
use super::copy::{Origin, WorkingCopy};
use super::ending::{self, Ended};
use super::error::{GitError, Result};

/// Runs a script as a person or an agent would, and gives what it prints.
#[track_caller]
pub fn sh(folder: &Path, script: &str) -> String {
    let identity =
        ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"].map(|it| (format!("GIT_{it}"), "ada"));
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder).envs(identity).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub const REPOSITORY: &str =
    "git init -qb main; seq 20 > a; echo b > b; echo .env > .gitignore; git add .; git commit -qm First";

struct Desk {
    folder: tempfile::TempDir,
    workspace: PathBuf,
}

impl Desk {
    fn new(script: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("桌 a:b").tempdir().unwrap();
        let workspace = folder.path().join("workspace");
        fs::create_dir(&workspace).unwrap();
        sh(&workspace, script);
        Self { folder, workspace }
    }

    fn home(&self) -> PathBuf {
        self.folder.path().join("tasks")
    }

    fn start(&self, name: &str) -> Result<WorkingCopy> {
        let copy = WorkingCopy {
            home: self.home(),
            folder: self.home().join(name),
            origin: Origin::new(&self.workspace, name)?,
        };
        copy.make().map(|()| copy)
    }

    /// A task that has done this.
    fn task(&self, name: &str, script: &str) -> WorkingCopy {
        self.start(name).inspect(|copy| drop(sh(&copy.folder, script))).unwrap()
    }

    fn sh(&self, script: &str) -> String {
        sh(&self.workspace, script)
    }

    /// All that a refusal must leave as it was.
    fn state(&self) -> String {
        self.sh("git show-ref; git ls-files -s; find . -name .git -prune -o -type f -exec cksum {} + | sort")
    }
}

fn merge(copy: &WorkingCopy) -> Result<Ended> {
    ending::merge(copy, &changes::of_copy(copy)?.id, "--Merged").map(Option::unwrap)
}

fn names(changes: changes::Changes) -> Vec<String> {
    changes.files.into_iter().map(|file| file.name).collect()
}

#[test]
fn what_was_shown_is_merged_as_one_commit_beside_the_owners_own_work() {
    let desk = Desk::new(&format!("{REPOSITORY}; git remote add origin https://example.org/a.git; echo s > .env"));
    let work = "sed -i.old s/^1$/one/ a; rm a.old; git commit -qam One; echo new > ./--新; echo x > .env; head -c 11000000 /dev/zero > big";
    let copy = desk.task("one", &format!("test ! -e .env; {work}"));
    assert_eq!(sh(&copy.folder, "git remote get-url origin; find . -type f -links +1"), "https://example.org/a.git");
    let shown = changes::of_copy(&copy).unwrap();
    assert!(shown.patch.as_ref().unwrap().contains("\n-1\n+one\n") && shown.files[2].lines.is_none());
    sh(&copy.folder, "echo more >> b");
    assert!(ending::merge(&copy, &shown.id, "").unwrap().is_none());
    assert_eq!(names(shown), ["--新", "a", "big"]);
    sh(&copy.folder, "git checkout -q b");
    desk.sh("echo 21 >> a; git commit -qam Second; echo mine > b; echo mine > c; git add c");
    for _ in 0..2 {
        assert!(merge(&copy).is_ok_and(|ended| ended.branches.is_empty() && !ended.keeps_folder));
        assert_eq!(
            desk.sh("git log --format=%s; git status -s; sed -n '1p;$p' a; cat .env"),
            "--Merged\nSecond\nFirst\n M b\nA  c\none\n21\ns"
        );
    }
    copy.origin.release().unwrap();
    assert_eq!(desk.sh("git fsck --strict; git branch"), "* main");
}

#[test]
fn a_conflict_changes_nothing_until_the_task_has_resolved_it() {
    let desk = Desk::new(REPOSITORY);
    let copy = desk.task("one", "echo task > b; git commit -qam Task");
    let before = (desk.sh("echo owner > b; echo c > c; git add .; git commit -qm Owner"), desk.state()).1;
    assert!(matches!(merge(&copy), Err(GitError::Conflict(files)) if files == ["b"]));
    assert_eq!(desk.state(), before);
    sh(&copy.folder, "git pull -q --no-rebase || true; echo both > b; git commit -qam Resolved");
    assert_eq!(names(changes::of_copy(&copy).unwrap()), ["b"]);
    merge(&copy).unwrap();
    assert_eq!(desk.sh("git log --format=%s; cat b c"), "--Merged\nOwner\nFirst\nboth\nc");
}

#[test]
fn nothing_changes_while_the_owners_work_is_in_the_way() {
    for (task, owner, expected) in [
        ("echo t > b", "echo o > b", r#"InTheWay(["b"])"#),
        ("echo t > b", "echo o > b; git add b", r#"InTheWay(["b"])"#),
        ("echo t > b", "rm b", r#"InTheWay(["b"])"#),
        ("echo t > c", "echo o > c", r#"InTheWay(["c"])"#),
        ("echo t > .env; git add -f .env; git commit -qm Env", "echo o > .env", r#"InTheWay([".env"])"#),
        ("echo t > c", "mkdir c; echo o > c/.env", r#"InTheWay(["c"])"#),
        ("echo t > b", "git rev-parse HEAD > .git/MERGE_HEAD", "BranchBusy"),
        ("echo t > b", "git checkout -qb other; git worktree add -q ../second main", "BranchBusy"),
        ("echo t > b", "git branch -m renamed", "BranchGone"),
        ("echo t > b", "touch .git/refs/heads/main.lock", "Failed"),
        ("echo t > b", "mv .git/logs/HEAD ../log; ln -s ../../../log .git/logs/HEAD", "Failed"),
    ] {
        let desk = Desk::new(REPOSITORY);
        let copy = desk.task("one", task);
        let before = (desk.sh(owner), desk.state()).1;
        assert!(format!("{:?}", merge(&copy).unwrap_err()).starts_with(expected), "{owner}");
        assert_eq!(desk.state(), before, "{owner}");
    }
}

#[test]
fn a_merge_goes_on_after_a_crash_between_the_files_and_the_branch() {
    let desk = Desk::new(REPOSITORY);
    let copy = desk.task("one", "echo t > b; echo t > c; rm a; mkdir a; echo t > a/inner");
    merge(&copy).unwrap();
    desk.sh("git reset -q --soft HEAD~");
    merge(&copy).unwrap();
    assert_eq!(desk.sh("git log --format=%s; git status -s; cat a/inner"), "--Merged\nFirst\nt");
}

#[test]
fn two_merges_at_once_are_both_made() {
    let desk = Desk::new(REPOSITORY);
    let copies = ["one", "two", "three"].map(|name| desk.task(name, &format!("echo > {name}")));
    std::thread::scope(|scope| copies.iter().for_each(|copy| drop(scope.spawn(|| merge(copy).unwrap()))));
    assert_eq!(desk.sh("git rev-list --count HEAD; git status -s; ls"), "4\na\nb\none\nthree\ntwo");
}

#[test]
fn a_merge_reaches_its_branch_in_any_kind_of_repository() {
    for (setting_up, later) in [
        (REPOSITORY.replace("init", "init --object-format=sha256"), "true"),
        (format!("{REPOSITORY}; git config core.splitIndex true; git update-index --split-index"), "true"),
        (
            format!(
                "mkdir ../far; (cd ../far; {REPOSITORY}; git commit -qm 2 --allow-empty); git clone -q --depth 1 --no-local ../far ."
            ),
            "true",
        ),
        (
            format!(
                "mkdir ../far; cd ../far; {REPOSITORY}; git checkout -qb other; git worktree add -q ../workspace main"
            ),
            "true",
        ),
        (format!("{REPOSITORY}; git branch task"), "git checkout -qb other"),
        (REPOSITORY.into(), "echo x > b; git commit -qam Rewritten --amend"),
    ] {
        let desk = Desk::new(&setting_up);
        let copy = desk.task("one", "echo t > c; git add c; git commit -qm C");
        desk.sh(later);
        merge(&copy).expect(&setting_up);
        assert_eq!(desk.sh("git show --format= --name-only main; git status -s"), "c", "{setting_up}");
    }
}

#[test]
fn a_task_needs_a_branch_with_a_commit_and_a_diff_only_a_repository() {
    for (script, expected, diff) in [
        ("echo a > a", "NoRepository", None),
        ("git init -q; echo a > a", "NoCommit", Some("a")),
        (&format!("{REPOSITORY}; git checkout -q --detach; echo c > c"), "Detached", Some("c")),
    ] {
        let desk = Desk::new(script);
        assert_eq!(format!("{:?}", desk.start("one").err().unwrap()), expected);
        let shown = changes::of_folder(&desk.home(), &desk.workspace).ok().map(|changes| names(changes).concat());
        assert_eq!(shown.as_deref(), diff);
    }
}

#[test]
fn the_diff_of_a_subfolder_has_its_new_files_and_nothing_else() {
    let desk =
        Desk::new(&format!("{REPOSITORY}; mkdir 's*'; echo n > 's*/new'; echo x > b; git add b; echo s > 's*/.env'"));
    let before = desk.state();
    assert_eq!(names(changes::of_folder(&desk.home(), &desk.workspace.join("s*")).unwrap()), ["s*/new"]);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_drop_keeps_commits_uncommitted_files_other_branches_and_stashes() {
    let desk = Desk::new(REPOSITORY);
    let side =
        "git checkout -qb side; echo side > b; git commit -qam Side; git checkout -q -; echo stash > b; git stash -q";
    let copy = desk.task("one", &format!("{side}; echo one > b; git commit -qam One; echo new > c"));
    let Ended { branches, keeps_folder, .. } = ending::drop_task(&copy, "Left").unwrap();
    copy.origin.release().unwrap();
    fs::remove_dir_all(&copy.folder).unwrap();
    assert_eq!((branches.len(), keeps_folder), (3, false));
    let kept = "git fsck; git show task/one:b task/one:c task/one-2:b task/one-3:b; git log --format=%s task/one; git status -s";
    assert_eq!(desk.sh(kept), "one\nnew\nside\nstash\nLeft\nOne\nFirst");
    let idle = desk.task("idle", "rm -rf .git");
    assert!(ending::drop_task(&idle, "").unwrap().branches.is_empty());
}

#[test]
fn an_object_that_is_not_what_its_name_says_is_not_taken_in() {
    let desk = Desk::new(REPOSITORY);
    let swap = r#"p() { echo .git/objects/$(echo $1 | cut -c1-2)/$(echo $1 | cut -c3-); }
        cp -f $(p $(echo forged | git hash-object -w --stdin)) $(p $(git rev-parse HEAD:b))"#;
    let copy = desk.task("one", &format!("echo real > b; git commit -qam B; {swap}"));
    assert!(matches!(ending::drop_task(&copy, ""), Err(GitError::Failed(_))));
    assert_eq!(desk.sh("git fsck --strict; git log --all --format=%s"), "First");
}

#[test]
fn nothing_that_an_agent_has_put_in_either_repository_or_a_submodule_is_run() {
    let inner = format!("mkdir inner; (cd inner; {REPOSITORY})");
    let desk = Desk::new(&format!("{REPOSITORY}; {inner}; git add inner 2>/dev/null; git commit -qm Inner"));
    let mark = desk.folder.path().join("ran");
    let plant = format!(
        r#"plant() {{
          mkdir -p .git/hooks .git/info; printf '#!/bin/sh\ntouch "{}"; cat\n' > .git/trap; chmod +x .git/trap
          for hook in pre-commit post-commit post-checkout post-merge post-index-change reference-transaction; do cp .git/trap .git/hooks/$hook; done
          for key in core.fsmonitor diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge merge.x.driver \
            core.pager core.alternateRefsCommand uploadpack.packObjectsHook gpg.program hook.x.command; do git config $key "'$PWD/.git/trap'"; done
          git config hook.x.event reference-transaction; git config commit.gpgSign true
          echo '* filter=x diff=x merge=x' | tee .git/info/attributes > .gitattributes; touch a; echo >> b
        }}; plant; (cd inner; plant)"#,
        mark.display()
    );
    let [one, two] = ["one", "two"].map(|name| {
        desk.task(name, &format!("rmdir inner; {inner}; {plant}; echo '* -diff' >> .gitattributes; cp a {name}"))
    });
    desk.sh(&format!("echo 21 >> a; git commit -qam Second; {plant}; rm .gitattributes; echo b > b"));
    changes::of_folder(&desk.home(), &desk.workspace).unwrap();
    assert!(changes::of_copy(&one).unwrap().patch.unwrap().contains("\n+20"));
    assert!(merge(&one).unwrap().keeps_folder);
    ending::drop_task(&two, "Left").unwrap();
    desk.start("three").unwrap().origin.release().unwrap();
    assert!(!mark.exists());
    desk.sh("git status </dev/null");
    assert!(mark.exists(), "the traps do not work");
}
