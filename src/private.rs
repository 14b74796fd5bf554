//! Files and directories that only this OS user can read.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

/// Creates `path` if need be, and closes it to other users.
pub fn directory(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    if !is_ours(&path.metadata()?) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another OS user"));
    }
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Opens `path` for writing without truncating it, and creates it if need be.
pub fn file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

/// Takes the lock at `path`, or gives `None` while another holder lives. The OS frees it on any exit.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        Err(std::fs::TryLockError::Error(error)) => Err(error),
    }
}

/// Makes a new file's name survive a power cut. Readers see the file already, so this waits on another thread.
pub async fn flush_directory(path: &Path) {
    let path = path.to_owned();
    // Windows and some file systems cannot do it, and the file is there all the same.
    let _ = tokio::task::spawn_blocking(move || File::open(path)?.sync_all()).await;
}

/// `None` on Windows, where a profile directory's ACL keeps other users out.
pub fn uid() -> Option<i64> {
    #[cfg(unix)]
    return Some(rustix::process::geteuid().as_raw().into());
    #[cfg(not(unix))]
    None
}

#[cfg(unix)]
pub fn is_ours(metadata: &Metadata) -> bool {
    Some(std::os::unix::fs::MetadataExt::uid(metadata).into()) == uid()
}

#[cfg(not(unix))]
pub fn is_ours(_: &Metadata) -> bool {
    true
}

/// The mode counts even for root, whom the system would let write all the same.
pub fn is_writable(path: &Path) -> bool {
    #[cfg(unix)]
    if rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err() {
        return false;
    }
    path.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
}

/// Whether the disk of `path` has no room, or no inode, left for this user. Always false on Windows.
pub fn is_disk_full(path: &Path) -> bool {
    #[cfg(unix)]
    if let Ok(disk) = rustix::fs::statvfs(path) {
        // Root may use the reserve. A file system that gives no total has no such limit.
        let (blocks, inodes) =
            if uid() == Some(0) { (disk.f_bfree, disk.f_ffree) } else { (disk.f_bavail, disk.f_favail) };
        return (disk.f_blocks > 0 && blocks == 0) || (disk.f_files > 0 && inodes == 0);
    }
    #[cfg(not(unix))]
    let _ = path;
    false
}

pub fn is_private(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return is_ours(metadata) && std::os::unix::fs::MetadataExt::mode(metadata) & 0o077 == 0;
    #[cfg(not(unix))]
    is_ours(metadata)
}
