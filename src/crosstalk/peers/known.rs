//! What outlives a process: each conversation's name, its loop guard count and its last activity.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::registry;
use crate::crosstalk::config::Config;
use crate::crosstalk::store::identity::{self, Ref};
use crate::crosstalk::store::root::Root;
use crate::dsh::peers::RenameError;
use crate::files::{self, FORMAT};
use crate::private;
use crate::support::Millis;

/// `known/<ref>.json`, a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub parley: u32,
    pub name: String,
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// The slug or configured name that the name was made from. A new one renames the conversation.
    pub base: String,
    /// The name that a person gave it. `name` stays its own too, and is the one that allowlists see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
}

/// `known/<ref>.state`, a stored format. It changes with every turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    pub parley: u32,
    pub last_activity: Millis,
    /// Peer-opened turns since a human last had a say.
    pub agent_turns: u32,
    /// How long its mail is held, for whichever process sweeps.
    pub hold_ms: Millis,
    /// It ends with its process, so its name is freed once its mail would have expired.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transient: bool,
}

/// One conversation's files in `known/`.
pub struct Known<'a> {
    pub root: &'a Root,
    pub reference: &'a Ref,
}

impl Known<'_> {
    fn path(&self, extension: &str) -> PathBuf {
        self.root.known().join(format!("{}.{extension}", self.reference))
    }

    /// Whoever holds this lock serves the conversation's mailbox.
    pub fn try_serve(&self) -> io::Result<Option<File>> {
        private::try_lock(&self.path("lock"))
    }

    pub fn identity(&self) -> Option<Identity> {
        files::read::<Identity>(&self.path("json"))
            .ok()
            .filter(|known| identity::is_name(&known.name) && known.alias.as_deref().is_none_or(identity::is_name))
    }

    pub fn activity(&self) -> Option<Activity> {
        files::read(&self.path("state")).ok()
    }

    pub fn hold(&self) -> Option<Millis> {
        self.activity().map(|activity| activity.hold_ms)
    }

    pub fn record(&self, activity: &Activity) -> io::Result<()> {
        files::replace(&self.path("state"), activity)
    }

    /// The conversation's name: the one it had, or else the first candidate that nobody has.
    pub fn name(&self, cwd: &str, config: &Config) -> io::Result<String> {
        let base = config.name.clone().unwrap_or_else(|| identity::slug(cwd));
        let before = self.identity();
        let is_current = |known: &&Identity| {
            known.base == base || (config.name.is_none() && known.base == identity::ascii_slug(cwd))
        };
        if let Some(known) = before.as_ref().filter(is_current)
            && self.claim(&known.name)?
        {
            return Ok(known.name.clone());
        }
        let unclaimed = self.unclaimed_names(config.stale_after);
        for name in identity::candidates(&base, config.name.is_some(), self.reference) {
            if !unclaimed.contains(&name) && self.claim(&name)? {
                let identity = Identity {
                    parley: FORMAT,
                    name: name.clone(),
                    reference: self.reference.clone(),
                    base: base.clone(),
                    alias: before.as_ref().and_then(|before| before.alias.clone()).filter(|alias| *alias != name),
                };
                files::store(&self.path("json"), &identity)?;
                before.filter(|before| before.name != name).inspect(|before| self.release(&before.name));
                return Ok(name);
            }
        }
        Err(io::Error::other("no name is free"))
    }

    /// Gives the conversation a further name, or with `None` takes it away.
    pub fn set_alias(&self, alias: Option<String>, stale_after: Millis) -> Result<Option<String>, RenameError> {
        let before = self.identity().ok_or(RenameError::Unknown)?;
        let alias = alias.filter(|alias| *alias != before.name);
        if let Some(alias) = &alias
            && (self.unclaimed_names(stale_after).contains(alias)
                || !self.claim(alias).or(Err(RenameError::NotStored))?)
        {
            return Err(RenameError::Taken);
        }
        files::store(&self.path("json"), &Identity { alias: alias.clone(), ..before.clone() })
            .or(Err(RenameError::NotStored))?;
        before.alias.filter(|before| Some(before) != alias.as_ref()).inspect(|before| self.release(before));
        Ok(alias)
    }

    /// The original plugin's sessions claim nothing, but their names are taken too. Only their heartbeats are read,
    /// or naming many conversations would parse every heartbeat for each.
    fn unclaimed_names(&self, stale_after: Millis) -> Vec<String> {
        let has_claimed = |reference: &Ref| Known { root: self.root, reference }.path("json").exists();
        registry::refs(self.root)
            .filter(|reference| reference != self.reference && !has_claimed(reference))
            .filter_map(|reference| Some(registry::fresh(self.root, &reference, stale_after)?.name))
            .collect()
    }

    fn claim(&self, name: &str) -> io::Result<bool> {
        match holder(self.root, name) {
            Some(holder) => Ok(holder == *self.reference),
            None => files::claim(&self.root.names().join(name), self.reference),
        }
    }

    fn release(&self, name: &str) {
        if holder(self.root, name).as_ref() == Some(self.reference) {
            let _ = fs::remove_file(self.root.names().join(name));
        }
    }

    /// Frees the name and drops the rest.
    pub fn forget(&self) {
        let names = self.identity().into_iter().flat_map(|known| [Some(known.name), known.alias]);
        names.flatten().for_each(|name| self.release(&name));
        for extension in ["json", "state", "lock"] {
            let _ = fs::remove_file(self.path(extension));
        }
    }
}

/// The conversation that has this name, present or not.
pub fn holder(root: &Root, name: &str) -> Option<Ref> {
    identity::is_name(name).then(|| files::read(&root.names().join(name)).ok())?
}
