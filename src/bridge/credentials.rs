//! The account's secrets in DSH's credential store.

use super::host::CredentialValue;
use super::status::codes::Detail;
use crate::config::trim;
use crate::dsh::host::Call;
use crate::matrix::auth::login::Credentials;

pub const ACCESS_TOKEN: &str = "DSH_MATRIX_ACCESS_TOKEN";
pub const PASSWORD: &str = "DSH_MATRIX_PASSWORD";
pub const RECOVERY_KEY: &str = "DSH_MATRIX_RECOVERY_KEY";
const TRANSCRIPTION_KEY: &str = "DSH_MATRIX_TRANSCRIPTION_KEY";
pub const NAMES: [&str; 4] = [PASSWORD, ACCESS_TOKEN, RECOVERY_KEY, TRANSCRIPTION_KEY];

#[derive(Clone)]
pub struct CredentialStore {
    pub read: Call<String, Option<String>>,
    pub write: Call<CredentialValue, ()>,
}

impl CredentialStore {
    pub async fn credentials(&self) -> Result<Credentials, Detail> {
        Ok(from(self.pasted(PASSWORD).await?, self.pasted(ACCESS_TOKEN).await?))
    }

    pub async fn transcription_key(&self) -> Result<Option<String>, Detail> {
        Ok(self.pasted(TRANSCRIPTION_KEY).await?.map(|key| without_scheme(&key)))
    }

    pub async fn pasted(&self, name: &str) -> Result<Option<String>, Detail> {
        let saved = self.read.call(name.to_owned()).await.or(Err(Detail::CredentialUnavailable))?;
        Ok(saved.map(|value| trim(&value).to_owned()).filter(|value| !value.is_empty()))
    }
}

pub fn from(password: Option<String>, token: Option<String>) -> Credentials {
    // A password wins, so a change of token beside it is no reason to reconnect.
    let token = token.filter(|_| password.is_none()).map(|token| without_scheme(&token));
    Credentials { password, token, browser_device: None }
}

/// A token is often copied with its header's "Bearer".
fn without_scheme(token: &str) -> String {
    let bearer = token.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    trim(bearer.map_or(token, |(_, token)| token)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_pasted_token_equals_a_clean_one_and_a_blank_password_is_none() {
        let saved = |name: String| async move {
            Ok(Some(if name == ACCESS_TOKEN { " Bearer  syt_a\n" } else { "\r\n" }.into()))
        };
        let credential_store = CredentialStore { read: Call::new(saved), write: Call::new(|_| async { Ok(()) }) };
        let Credentials { password, token, .. } = credential_store.credentials().await.unwrap();
        assert_eq!((password, token.as_deref()), (None, Some("syt_a")));
    }
}
