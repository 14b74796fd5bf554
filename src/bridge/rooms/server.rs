//! Machines may share an account, and only one of them may answer the owners. The account's data names that one.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::bridge::error::Result;
use crate::bridge::served::rooms::{Rooms, ServedFrom};
use crate::journal::tables::Tables;
use crate::support::{Millis, now, random_hex};

pub const ACCOUNT_DATA: &str = "dsh-parley.owners_rooms";
const OWNERS: &str = "owners";

/// Since when this machine has served these owners. Its JSON is a stored format.
#[derive(Default, Serialize, Deserialize)]
struct Owners {
    ids: Vec<String>,
    since: Millis,
}

pub fn note_owners(tables: Tables<'_>, ids: Vec<String>) -> crate::journal::error::Result<()> {
    let before: Owners = tables.get(OWNERS)?.unwrap_or_default();
    if before.ids == ids { Ok(()) } else { tables.set(OWNERS, &Owners { ids, since: now() }) }
}

pub fn owners_since(tables: Tables<'_>) -> crate::journal::error::Result<Millis> {
    Ok(tables.get::<Owners>(OWNERS)?.map_or_else(now, |owners| owners.since))
}

impl Rooms {
    /// Made at random for each journal, so that it outlasts a new device.
    async fn home_id(&self) -> Result<String> {
        let read_or_make = self.account.journal.write(|tables| match tables.get("home_id")? {
            Some(id) => Ok(id),
            None => {
                let id = random_hex(32);
                tables.set("home_id", &id).map(|()| id)
            }
        });
        Ok(read_or_make.await?)
    }

    pub fn knows_server(&self) -> bool {
        self.table().server != ServedFrom::Unknown
    }

    /// Only a sync settles it, so of two machines that claim at once, both see the same winner.
    pub async fn find_server(&self) -> Result<()> {
        let client = &self.account.client;
        let named = client.account_data(ACCOUNT_DATA).and_then(|data| data["home"].as_str().map(str::to_owned));
        let server = match named {
            _ if self.context.settings().owners.is_empty() || !client.knows_all_rooms() => ServedFrom::Unknown,
            Some(home) if home == self.home_id().await? => ServedFrom::Here,
            Some(_) => ServedFrom::Elsewhere,
            None => self.claim().await.map(|()| ServedFrom::Unknown)?,
        };
        self.table().server = server;
        Ok(())
    }

    /// The other machine has answered all that came before.
    pub async fn take_over(&self) -> Result<()> {
        let ids = self.context.settings().owners.ids().to_vec();
        self.account.journal.write(move |tables| tables.set(OWNERS, &Owners { ids, since: now() })).await?;
        self.claim().await
    }

    async fn claim(&self) -> Result<()> {
        Ok(self.account.client.api.set_account_data(ACCOUNT_DATA, &json!({"home": self.home_id().await?})).await?)
    }
}
