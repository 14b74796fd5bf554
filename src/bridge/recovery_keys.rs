//! Each account's recovery key has a credential of its own, which is written once. `DSH_MATRIX_RECOVERY_KEY` is where a
//! person enters one, and also gets the first key that we make.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ruma::OwnedUserId;

use super::credentials::{CredentialStore, RECOVERY_KEY};
use super::host::CredentialValue;
use crate::journal::store::Journal;
use crate::matrix::auth::login::{RecoveryKeyStore, Unavailable};
use crate::support::digest;

/// The accounts that have had a key here.
const ACCOUNTS: &str = "recovery_accounts";

#[derive(Clone)]
pub struct RecoveryKeys {
    pub credential_store: CredentialStore,
    pub journal: Arc<Journal>,
    pub user_id: OwnedUserId,
}

impl RecoveryKeys {
    /// An account whose identity was reset gets a further name, so that its earlier key stays.
    fn name(&self, number: usize) -> String {
        let account = digest(&self.user_id.as_str().to_lowercase(), 12).to_uppercase();
        if number == 0 { format!("{RECOVERY_KEY}_{account}") } else { format!("{RECOVERY_KEY}_{account}_{number}") }
    }

    async fn read(&self, name: &str) -> Result<Option<String>, Unavailable> {
        self.credential_store.pasted(name).await.or(Err(Unavailable))
    }

    async fn write(&self, name: String, value: String) -> Result<(), Unavailable> {
        self.credential_store
            .write
            .call(CredentialValue { name: name.clone(), value: value.clone() })
            .await
            .or(Err(Unavailable))?;
        if self.read(&name).await? == Some(value) { Ok(()) } else { Err(Unavailable) }
    }

    /// Oldest first.
    async fn own(&self) -> Result<Vec<String>, Unavailable> {
        let mut keys = Vec::new();
        while let Some(key) = self.read(&self.name(keys.len())).await? {
            keys.push(key);
        }
        Ok(keys)
    }

    async fn has_had_other_accounts(&self) -> Result<bool, Unavailable> {
        let me = self.user_id.as_str().to_lowercase();
        let all = self.journal.read(|tables| {
            let signed_in = tables.logins::<serde_json::Value>()?.into_iter().map(|(user_id, _)| user_id);
            Ok(signed_in.chain(tables.get::<Vec<String>>(ACCOUNTS)?.unwrap_or_default()).collect::<Vec<_>>())
        });
        Ok(all.await.or(Err(Unavailable))?.iter().any(|account| *account != me))
    }

    fn unsaved_mark(&self) -> String {
        format!("recovery_unsaved:{}", self.user_id.as_str().to_lowercase())
    }

    /// Whether we have made a key, and the person has not yet said that they have a copy.
    pub async fn is_unsaved(&self) -> bool {
        let mark = self.unsaved_mark();
        self.journal.read(move |tables| tables.get::<bool>(&mark)).await.ok().flatten() == Some(true)
    }

    pub async fn mark_unsaved(&self, unsaved: bool) -> Result<(), Unavailable> {
        let mark = self.unsaved_mark();
        self.journal.write(move |tables| tables.set(&mark, &unsaved)).await.or(Err(Unavailable))
    }

    /// The only secret that the card can ask for.
    pub async fn unsaved_key(&self) -> Option<String> {
        if self.is_unsaved().await { self.own().await.ok()?.pop() } else { None }
    }
}

impl RecoveryKeyStore for RecoveryKeys {
    fn candidates(&self) -> BoxFuture<'_, Result<Vec<String>, Unavailable>> {
        async { Ok(self.own().await?.into_iter().rev().chain(self.read(RECOVERY_KEY).await?).collect()) }.boxed()
    }

    fn keep(&self, key: String) -> BoxFuture<'_, Result<(), Unavailable>> {
        async move {
            let (own, me) = (self.own().await?, self.user_id.as_str().to_lowercase());
            if own.contains(&key) {
                return Ok(());
            }
            let note = self.journal.write(move |tables| {
                let mut accounts: std::collections::BTreeSet<String> = tables.get(ACCOUNTS)?.unwrap_or_default();
                accounts.insert(me);
                tables.set(ACCOUNTS, &accounts)
            });
            note.await.or(Err(Unavailable))?;
            self.write(self.name(own.len()), key).await
        }
        .boxed()
    }

    fn for_new_storage(&self, new: String) -> BoxFuture<'_, Result<String, Unavailable>> {
        async move {
            if let Some(own) = self.own().await?.pop() {
                return Ok(own);
            }
            let key = match self.read(RECOVERY_KEY).await? {
                Some(entered) if !self.has_had_other_accounts().await? => entered,
                entered => {
                    self.mark_unsaved(true).await?;
                    if entered.is_none() {
                        self.write(RECOVERY_KEY.into(), new.clone()).await?;
                    }
                    new
                }
            };
            self.keep(key.clone()).await.map(|()| key)
        }
        .boxed()
    }
}
