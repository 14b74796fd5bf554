//! Which stored devices may still be used, and signing out the rest.

use ruma::{OwnedUserId, UserId};

use super::config::settings::Settings;
use super::context::Context;
use super::error::Result;
use super::status::codes::Detail;
use crate::backoff::Backoff;
use crate::journal::store::{FILE, Journal};
use crate::journal::tables::Tables;
use crate::matrix::address;
use crate::matrix::auth::login::{Credentials, Login};
use crate::matrix::auth::tokens::TokenKeeper;
use crate::matrix::http::server::Server;

/// Devices that we no longer use, and that their server has not yet been told to end. A stored format.
const ENDING: &str = "signing_out";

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

/// Takes the picked devices out of use at once, and tells whether there was one. [`end_devices`] tells their servers.
pub fn retire(
    tables: Tables<'_>,
    settings: &Settings,
    picked: impl Fn(&UserId, &Login) -> bool,
) -> crate::journal::error::Result<bool> {
    let (mut ending, mut any): (Ending, _) = (tables.get(ENDING)?.unwrap_or_default(), false);
    for (user_id, mut login) in tables.logins::<Login>()? {
        let Some(user_id) = UserId::parse(user_id).ok().filter(|user_id| picked(user_id, &login)) else { continue };
        let account =
            settings.account.as_ref().filter(|account| account.user_id.as_str().eq_ignore_ascii_case(user_id.as_str()));
        login.homeserver = login.homeserver.or(account.map(|account| account.address()));
        tables.set_login(&user_id, None::<Login>)?;
        ending.extend((login.access_token.is_some() && login.homeserver.is_some()).then_some((user_id, login)));
        any = true;
    }
    if any { tables.set(ENDING, &ending).map(|()| true) } else { Ok(false) }
}

/// Keeps trying until each server has been told, and then forgets the tokens.
pub async fn end_devices(journal: &Journal) {
    let mut backoff = Backoff::up_to(300);
    loop {
        let ending: Ending = journal.read(|tables| tables.get(ENDING)).await.ok().flatten().unwrap_or_default();
        let mut left = false;
        for (user_id, login) in ending {
            left |= end_device(journal, user_id, login).await.is_err();
        }
        if !left {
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
        if ending.is_empty() { Ok(()) } else { tables.set(ENDING, &ending) }
    });
    Ok(forget.await?)
}
