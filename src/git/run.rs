//! Runs one git command, with no hook, no file monitor and no network.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::error::{GitError, Result};

const PATIENCE: Duration = Duration::from_secs(600);
const LONGEST_POLL: Duration = Duration::from_millis(10);
const CONFIG: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "core.quotePath=false",
    // The other half of a split index would be written into our repository.
    "core.splitIndex=false",
    // A copy is deleted once its work is in the workspace's repository.
    "core.fsync=committed",
    "core.bigFileThreshold=10m",
];
/// Any other variable of git's could point it at another repository.
const INHERITED: [&str; 5] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_LFS_"];

#[derive(Clone, Default)]
pub struct Git {
    options: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
}

pub struct Output {
    pub code: Option<i32>,
    /// On disk, since it may be of any size.
    pub stdout: File,
    stderr: File,
}

impl Git {
    pub fn at(git_dir: &Path) -> Self {
        Self::default().with("GIT_DIR", git_dir)
    }

    pub fn with(mut self, variable: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((variable, value.as_ref().into()));
        self
    }

    pub fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        let mut pair = OsString::from(format!("{key}="));
        pair.push(value);
        self.options.extend(["-c".into(), pair]);
        self
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.options.extend(["-C".into(), folder.into()]);
        self.with("GIT_WORK_TREE", folder)
    }

    /// Whatever its exit code.
    pub fn attempt(&self, arguments: &[impl AsRef<OsStr>], input: Option<File>) -> Result<Output> {
        let (mut stdout, mut stderr, mut command) = (tempfile::tempfile()?, tempfile::tempfile()?, Command::new("git"));
        let is_removed = |name: &str| name.starts_with("GIT_") && !INHERITED.iter().any(|kept| name.starts_with(kept));
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_removed(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command.envs([("GIT_ALLOW_PROTOCOL", "none"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_TERMINAL_PROMPT", "0")]);
        command.envs([("GIT_NO_REPLACE_OBJECTS", "1")]).envs(self.variables.clone());
        command.args(CONFIG.iter().flat_map(|pair| ["-c", pair])).args(&self.options).args(arguments);
        command.stdin(input.map_or(Stdio::null(), Into::into)).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = command
            .spawn()
            .map_err(|it| if it.kind() == ErrorKind::NotFound { GitError::Missing } else { it.into() })?;
        let began = Instant::now();
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if began.elapsed() < PATIENCE => std::thread::sleep((began.elapsed() / 8).min(LONGEST_POLL)),
                None => {
                    child.kill()?;
                    child.wait()?;
                    return Err(GitError::Failed("it took more than ten minutes".into()));
                }
            }
        };
        stdout.rewind()?;
        stderr.rewind()?;
        Ok(Output { code: status.code(), stdout, stderr })
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        read(self.attempt(arguments, None)?.success()?, u64::MAX)
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.bytes(arguments).map(line)
    }

    pub fn fed(&self, arguments: &[&str], input: &[u8]) -> Result<File> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        self.attempt(arguments, Some(file))?.success()
    }

    /// For the commands that say "no" or "none" with exit code 1.
    pub fn optional(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.attempt(arguments, None)?;
        if output.code == Some(1) { Ok(None) } else { Ok(Some(line(read(output.success()?, u64::MAX)?))) }
    }

    /// For a command that is given `-z`.
    pub fn names(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).split_terminator('\0').map(Into::into).collect())
    }
}

impl Output {
    pub fn success(self) -> Result<File> {
        if self.code == Some(0) { Ok(self.stdout) } else { Err(GitError::Failed(line(read(self.stderr, 2000)?))) }
    }
}

pub fn read(file: File, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn line(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned()
}
