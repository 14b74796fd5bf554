//! Which stored devices may still be used, and signing out the rest.

use std::path::Path;
use std::sync::Arc;

use ruma::{OwnedUserId, UserId};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::context::Context;
use super::erase;
use super::error::Result;
use super::status::codes::Detail;
use crate::backoff::Backoff;
use crate::bridge::policy::settings::{AccountSettings, Settings};
use crate::bridge::status::report::BrowserSignIn;
use crate::files;
use crate::journal::error::Result as JournalResult;
use crate::journal::store::{FILE, Journal};
use crate::journal::tables::Tables;
use crate::matrix::address;
use crate::matrix::auth::login::{Credentials, Login};
use crate::matrix::auth::oauth::Grant;
use crate::matrix::auth::tokens::TokenKeeper;
use crate::matrix::crypto::store;
use crate::matrix::http::server::Server;

/// Devices that we no longer use, and that their server has not yet been told to end. A stored format.
const ENDING: &str = "signing_out";
/// The account that signed in last. A stored format.
const ACCOUNT: &str = "signed_in_as";

type Ending = Vec<(OwnedUserId, Login)>;

/// A row with nothing set writes nothing, so this makes no journal.
pub async fn existing_journal(context: &Context) -> Option<&Journal> {
    if context.directory.join(FILE).exists() { context.journal().await.ok().map(|journal| &**journal) } else { None }
}

/// A sign-in through the browser counts only at the homeserver where it was made.
pub async fn credentials(context: &Context, settings: &Settings) -> std::result::Result<Credentials, Detail> {
    let saved = context.credential_store.credentials().await?;
    let Some((account, journal)) = settings.account.clone().zip(existing_journal(context).await) else {
        return Ok(saved);
    };
    let address = Some(account.address());
    let login = journal.read(move |tables| tables.login::<Login>(&account.user_id)).await.ok().flatten();
    let browser = login.filter(|login| login.oauth.is_some() && login.homeserver == address);
    Ok(browser.map_or(saved, |login| Credentials { browser_device: Some(login.device_id), ..Credentials::default() }))
}

/// Whether a sign-in by password has left a device for this account.
pub async fn has_device(context: &Context, account: &AccountSettings) -> bool {
    let (Some(journal), user_id) = (existing_journal(context).await, account.user_id.clone()) else { return false };
    let login = journal.read(move |tables| tables.login::<Login>(&user_id)).await.ok().flatten();
    login.is_some_and(|login| login.oauth.is_none() && login.access_token.is_some())
}

/// A sign-in that takes the place of the stored one, once its account and its credentials are saved.
pub struct Tried {
    pub account: AccountSettings,
    /// Empty after a sign-in through the browser.
    pub credentials: Credentials,
    /// The device that it has made. A token makes none.
    pub device: Option<Arc<TokenKeeper>>,
}

impl Tried {
    pub fn sign_out(self) {
        if let Some(device) = self.device {
            tokio::spawn(async move { device.sign_out().await });
        }
    }
}

/// A set-up or a change of account that is under way.
#[derive(Default)]
pub struct SettingUp {
    /// The code of a sign-in through the browser, or why the last one failed.
    pub shown: Option<BrowserSignIn>,
    /// That sign-in, and the settings to save after it.
    pub waiting: Option<(Grant, Server, AccountSettings, Value)>,
    pub tried: Option<Tried>,
    pub cancel: CancellationToken,
}

/// Notes whose messages the journal holds from now on.
pub fn note_account(tables: Tables<'_>, user_id: &UserId) -> JournalResult<()> {
    let user_id = user_id.as_str().to_lowercase();
    if tables.get::<String>(ACCOUNT)?.as_ref() == Some(&user_id) { Ok(()) } else { tables.set(ACCOUNT, &user_id) }
}

/// What a sign-out ends.
pub struct SignOut {
    devices: Vec<(OwnedUserId, Login)>,
    /// The account is left, and does not just go on as another device. So its messages go, and every key store.
    pub leaves_account: bool,
}

fn is_named(settings: &Settings, user_id: &str) -> bool {
    settings.account.as_ref().is_some_and(|account| account.user_id.as_str().eq_ignore_ascii_case(user_id))
}

impl SignOut {
    pub fn of_all(tables: Tables<'_>, leaves_account: bool) -> JournalResult<Self> {
        let parsed = |(user_id, login): (String, Login)| Some((UserId::parse(user_id).ok()?, login));
        Ok(Self { devices: tables.logins()?.into_iter().filter_map(parsed).collect(), leaves_account })
    }

    /// Of every device. It leaves the account if the one that signed in last `is_other`.
    fn of_change(tables: Tables<'_>, is_other: impl Fn(&str) -> bool) -> JournalResult<Self> {
        let Self { devices, .. } = Self::of_all(tables, false)?;
        let leaves_account = match tables.get::<String>(ACCOUNT)? {
            Some(last) => is_other(&last),
            None => !devices.is_empty() && devices.iter().all(|(user_id, _)| is_other(user_id.as_str())),
        };
        Ok(Self { devices, leaves_account })
    }

    /// The one that makes way for a new sign-in to this account.
    pub fn before(tables: Tables<'_>, user_id: &UserId) -> JournalResult<Self> {
        Self::of_change(tables, |other| !other.eq_ignore_ascii_case(user_id.as_str()))
    }

    /// The one that a save amounts to, if any.
    pub fn implied(tables: Tables<'_>, settings: &Settings, credentials: &Credentials) -> JournalResult<Option<Self>> {
        let is_other = |user_id: &str| settings.account.is_some() && !is_named(settings, user_id);
        let Self { mut devices, leaves_account: has_changed } = Self::of_change(tables, is_other)?;
        devices.retain(|(user_id, login)| match login.oauth {
            _ if is_other(user_id.as_str()) => true,
            // A browser's sign-in for another address must not be taken for the password's.
            Some(_) => credentials.password.is_some() && is_named(settings, user_id.as_str()),
            None => credentials.password.is_none(),
        });
        let is_cleared = credentials.is_empty() && devices.iter().any(|(user_id, _)| !is_other(user_id.as_str()));
        let leaves_account = has_changed || is_cleared;
        Ok((leaves_account || !devices.is_empty()).then_some(Self { devices, leaves_account }))
    }

    /// Takes the devices out of use at once. [`finish`] tells their servers, and erases what is left on disk.
    pub fn commit(self, tables: Tables<'_>, settings: &Settings, directory: &Path) -> JournalResult<()> {
        let (mut ending, mut stores): (Ending, _) = (tables.get(ENDING)?.unwrap_or_default(), Vec::new());
        for (user_id, mut login) in self.devices {
            tables.set_login(&user_id, None::<Login>)?;
            stores.push(store::name(&user_id, &login.device_id));
            if let Some(account) = settings.account.as_ref().filter(|_| is_named(settings, user_id.as_str())) {
                // The journal has the ID in lower case.
                stores.push(store::name(&account.user_id, &login.device_id));
                login.homeserver.get_or_insert(account.address());
            }
            ending.extend((login.access_token.is_some() && login.homeserver.is_some()).then_some((user_id, login)));
        }
        if !ending.is_empty() {
            tables.set(ENDING, &ending)?;
        }
        if self.leaves_account {
            tables.take::<String>(ACCOUNT)?;
            stores.extend(files::names(&directory.join(store::DEVICES)));
            let waiting = tables.forget_messages()?;
            if waiting > 0 {
                tracing::warn!("signing out has dropped {waiting} requests that were waiting");
            }
        }
        erase::plan(tables, stores)
    }
}

/// Keeps trying until each server has been told, and nothing of its device is on disk.
pub async fn finish(journal: &Journal, directory: &Path) {
    let mut backoff = Backoff::up_to(300);
    loop {
        let ending: Ending = journal.read(|tables| tables.get(ENDING)).await.ok().flatten().unwrap_or_default();
        let mut left = false;
        for (user_id, login) in ending {
            left |= end_device(journal, user_id, login).await.is_err();
        }
        if erase::finish(journal, directory).await.is_ok() && !left {
            return;
        }
        backoff.pause().await;
    }
}

async fn end_device(journal: &Journal, user_id: OwnedUserId, login: Login) -> Result<()> {
    let server =
        Server::discover(&login.homeserver.as_deref().and_then(address::homeserver).unwrap_or_default()).await?;
    let device_id = login.device_id.clone();
    TokenKeeper::new(&server, user_id, login, None, None).sign_out().await?;
    let forget = journal.write(move |tables| {
        let mut ending: Ending = tables.take(ENDING)?.unwrap_or_default();
        ending.retain(|(_, login)| login.device_id != device_id);
        erase::plan(tables, [])?;
        if ending.is_empty() { Ok(()) } else { tables.set(ENDING, &ending) }
    });
    Ok(forget.await?)
}
