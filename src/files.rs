//! Small JSON files by which processes of one OS user talk to each other.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::private;
use crate::support::Millis;

/// The version of every JSON file that we write. The original plugin's files have none.
pub const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// What the original plugin's readers skip.
pub const TEMPORARY: &str = ".json.tmp";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    /// It will never be readable.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// Reads a regular file of this OS user's, within the size limit.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, ReadError> {
    read_up_to(path, MAX_FILE_BYTES)
}

pub fn read_up_to<T: DeserializeOwned>(path: &Path, limit: u64) -> Result<T, ReadError> {
    let invalid = |why: &str| Err(ReadError::Invalid(why.to_owned()));
    let missing_or_io =
        |error: io::Error| if error.kind() == io::ErrorKind::NotFound { ReadError::Missing } else { error.into() };
    // Checked before opening, which would follow a link or hang on a pipe.
    let metadata = fs::symlink_metadata(path).map_err(missing_or_io)?;
    if !metadata.is_file() {
        return invalid("it is not a regular file");
    }
    if !private::is_ours(&metadata) {
        return invalid("it belongs to another OS user");
    }
    if metadata.len() > limit {
        return invalid(&format!("it is larger than {} MiB", limit >> 20));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).map_err(missing_or_io)?.take(limit).read_to_end(&mut bytes)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    serde_json::from_slice(json).or_else(|error| {
        invalid(&format!("it is not the expected UTF-8 JSON (line {}, column {})", error.line(), error.column()))
    })
}

fn draft(path: &Path, value: &impl Serialize) -> io::Result<NamedTempFile> {
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().prefix("draft-").suffix(TEMPORARY).tempfile_in(directory)?;
    file.write_all(&serde_json::to_vec_pretty(value)?)?;
    Ok(file)
}

/// Replaces `path` in one step. For what is written again soon, or can be done without after a power cut.
pub fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    draft(path, value)?.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Like [`replace`], but a power cut may leave the file empty. ext4 starts a disk write for every rename over a
/// file, and none for an exchange, which halves the cost.
pub fn refresh(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let file = draft(path, value)?;
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return file.close();
        }
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Writes `path` in one step, with its content on disk first.
pub fn store(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let file = draft(path, value)?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Like [`store`], but gives `false` if the file exists. Of two racing callers exactly one wins.
pub fn claim(path: &Path, value: &impl Serialize) -> io::Result<bool> {
    let file = draft(path, value)?;
    file.as_file().sync_data()?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error),
    }
}

/// Runs `write`, which makes a file in `directory`, creating that if a sweep has removed it.
pub fn within<T>(directory: &Path, write: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..3 {
        match write() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => private::directory(directory)?,
            result => return result,
        }
    }
    write()
}

/// The names in a directory; none if it does not exist.
pub fn names(directory: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(directory).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok())
}

/// The names of a directory's finished JSON files.
pub fn json_names(directory: &Path) -> impl Iterator<Item = String> + use<> {
    names(directory).filter(|name| is_finished(name))
}

/// What `list` gives, in order and with no hole. A listing can show a writer's second file and miss its first, so it
/// counts only as far as the next listing agrees.
pub fn in_order<Names: Iterator<Item = String>>(list: impl Fn() -> Names) -> BTreeSet<String> {
    let mut listed: BTreeSet<String> = list().collect();
    while let Some(last) = listed.last().cloned() {
        let again: BTreeSet<String> = list().filter(|name| *name <= last).collect();
        if again.is_subset(&listed) {
            return again;
        }
        listed = again;
    }
    listed
}

pub fn is_finished(name: &str) -> bool {
    name.ends_with(".json") && !name.ends_with(".tmp.json")
}

/// Time since the last change; `None` if there is no such file.
pub fn age(path: &Path) -> Option<Millis> {
    let modified = fs::symlink_metadata(path).ok()?.modified().ok()?;
    Some(modified.elapsed().map_or(0, |age| age.as_millis() as Millis))
}
