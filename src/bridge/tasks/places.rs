//! Where tasks and workspaces are on disk.

use std::path::{Path, PathBuf};

use crate::bridge::context::Context;
use crate::bridge::error::{Result, dsh};
use crate::bridge::served::chats::Chat;
use crate::bridge::served::room::ServedRoom;
use crate::bridge::status::codes::Detail;
use crate::git::copy::WorkingCopy;
use crate::journal::task::Task;

/// Without links, as DSH names a workspace.
pub fn home(context: &Context) -> PathBuf {
    context.directory.canonicalize().unwrap_or_else(|_| context.directory.clone()).join("tasks")
}

/// We have made it, and nothing but the task's copy is in it.
pub fn own_folder(context: &Context, task: &Task) -> PathBuf {
    home(context).join(format!("task-{}", task.key))
}

/// `None` until the task has an origin. DSH names a workspace after its folder.
pub fn copy_of(context: &Context, chat: &Chat) -> Option<WorkingCopy> {
    let task = chat.task()?;
    Some(WorkingCopy {
        home: home(context),
        folder: own_folder(context, &task).join(chat.name()?),
        origin: task.origin?,
    })
}

pub async fn workspace_path(room: &ServedRoom, chat: &Chat) -> Result<PathBuf> {
    let id = room.workspace_id(chat)?;
    let all = room.context.host.control.workspaces.call(()).await.map_err(dsh(Detail::HostUnsupported))?;
    Ok(all.into_iter().find(|workspace| workspace.id == id).ok_or(Detail::WorkspaceNotFound)?.path.into())
}

/// A folder as an owner has typed it, or the ID of the reason why it cannot be a workspace. `None` if it is no path.
pub fn typed_folder(
    typed: &str,
    user_home: &Path,
    dsh_home: &Path,
) -> Option<std::result::Result<PathBuf, &'static str>> {
    let typed = typed.replacen('～', "~", usize::from(typed.starts_with('～')));
    let path = PathBuf::from(&*shellexpand::tilde_with_context(&typed, || user_home.to_str()));
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let (folder, user_home, dsh_home) = (real(&path), real(user_home), real(dsh_home));
    path.is_absolute().then(|| match folder.is_dir() {
        false => Err("no-such-folder"),
        // The agent could then write the keys, the settings and the shell's files.
        _ if user_home.starts_with(&folder) || dsh_home.starts_with(&folder) || folder.starts_with(&dsh_home) => {
            Err("folder-too-wide")
        }
        _ => Ok(folder),
    })
}

#[cfg(test)]
#[test]
fn a_folder_is_taken_as_people_type_it_unless_it_holds_too_much() {
    let root = tempfile::tempdir().unwrap();
    let home = root.path().canonicalize().unwrap().join("ada");
    crate::git::tests::sh(root.path(), "mkdir -p 'ada/我的 项目' ada/state/dsh/profiles; ln -s . ada/self");
    let read = |typed: &str| typed_folder(typed, &home, &home.join("state/dsh"));
    for typed in ["~/我的 项目", "～/我的 项目/", &format!("{}/self/我的 项目", home.display())] {
        assert_eq!(read(typed), Some(Ok(home.join("我的 项目"))), "{typed}");
    }
    for typed in ["~", "/", "~/self", "~/我的 项目/..", "~/state", "~/state/dsh", "~/state/dsh/profiles"] {
        assert_eq!(read(typed), Some(Err("folder-too-wide")), "{typed}");
    }
    assert_eq!([read("~/none"), read("garden")], [Some(Err("no-such-folder")), None]);
}
