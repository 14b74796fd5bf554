//! Sign-in through the browser, by OAuth's device grant. The password never comes here.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, DeviceAuthorizationUrl, DeviceCodeErrorResponseType, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, RefreshToken, RequestTokenError, Scope,
    StandardDeviceAuthorizationResponse, TokenResponse, TokenUrl,
};
use reqwest::Method;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::login::{Login, Registration, new_device_id};
use crate::matrix::error::{MatrixError, Rejection, failure};
use crate::matrix::http::client;
use crate::matrix::http::server::Server;
use crate::text;

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
/// A server wants the HTTPS address of the client's home page, and the plugin has none.
const CLIENT_URI: &str = "https://dsh-parley.invalid/";
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 64 << 10;
const MAX_WAIT: Duration = Duration::from_secs(30 * 60);

pub enum GrantError {
    Unsupported,
    Denied,
    Expired,
    Matrix(MatrixError),
}

impl From<MatrixError> for GrantError {
    fn from(error: MatrixError) -> Self {
        if error.is_refusal() || matches!(error, MatrixError::Malformed) {
            Self::Unsupported
        } else {
            Self::Matrix(error)
        }
    }
}

impl<'a> AsyncHttpClient<'a> for Server {
    type Error = MatrixError;
    type Future = BoxFuture<'a, Result<HttpResponse, MatrixError>>;

    fn call(&'a self, request: HttpRequest) -> Self::Future {
        let (head, body) = request.into_parts();
        let request =
            self.client.request(head.method, head.uri.to_string()).headers(head.headers).body(body).timeout(TIMEOUT);
        async move {
            let mut response = request.send().await?;
            let (status, body) = (response.status(), client::body(&mut response, MAX_ANSWER_BYTES).await?);
            // A server in trouble has not judged the token, whatever its body says.
            if status.is_server_error() || status == 429 {
                return Err(failure(status.as_u16(), &body, None));
            }
            let mut answer = HttpResponse::new(body);
            (*answer.status_mut(), *answer.headers_mut()) = (status, response.headers().clone());
            Ok(answer)
        }
        .boxed()
    }
}

type TokenClient = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

fn token_client(registration: &Registration) -> Result<TokenClient, MatrixError> {
    let endpoint = TokenUrl::new(registration.token_endpoint.clone()).or(Err(MatrixError::Malformed))?;
    Ok(BasicClient::new(ClientId::new(registration.client_id.clone()))
        .set_auth_type(AuthType::RequestBody)
        .set_token_uri(endpoint))
}

fn with_tokens(login: Login, answer: &BasicTokenResponse) -> Login {
    let refresh_token = answer.refresh_token().map(|token| token.secret().clone()).or(login.refresh_token);
    Login { access_token: Some(answer.access_token().secret().clone()), refresh_token, ..login }
}

/// A sign-in that waits for the person.
pub struct Grant {
    pub address: String,
    pub code: String,
    login: Login,
    client: TokenClient,
    details: StandardDeviceAuthorizationResponse,
}

impl Grant {
    pub async fn begin(server: &Server) -> Result<Self, GrantError> {
        let metadata: Value = server.request(Method::GET, &["_matrix", "client", "v1", "auth_metadata"]).json().await?;
        let web = |typed: &str| Url::parse(typed).ok().filter(|url| server.may_refer_to(url));
        let endpoint = |name: &str| metadata[name].as_str().and_then(web).ok_or(GrantError::Unsupported);
        let device_endpoint = DeviceAuthorizationUrl::from_url(endpoint("device_authorization_endpoint")?);
        // Tuwunel registers no client without the code grant. We never use it, and its address leads nowhere.
        let description = json!({
            "client_name": "dsh-parley", "client_uri": CLIENT_URI, "application_type": "native",
            "token_endpoint_auth_method": "none", "grant_types": [DEVICE_GRANT, "refresh_token", "authorization_code"],
            "response_types": ["code"], "redirect_uris": [CLIENT_URI],
        });
        let registration = Registration {
            token_endpoint: endpoint("token_endpoint")?.into(),
            revocation_endpoint: endpoint("revocation_endpoint").ok().map(Into::into),
            client_id: server
                .request_to(Method::POST, endpoint("registration_endpoint")?)
                .with(&description)
                .text("client_id")
                .await?,
        };
        let (client, device_id) = (token_client(&registration)?, new_device_id());
        let scopes =
            ["urn:matrix:client:api:*".to_owned(), format!("urn:matrix:client:device:{device_id}")].map(Scope::new);
        let asking = client.clone().set_device_authorization_url(device_endpoint);
        let details: StandardDeviceAuthorizationResponse =
            match asking.exchange_device_code().add_scopes(scopes).request_async(server).await {
                Err(RequestTokenError::Request(error)) => return Err(error.into()),
                answer => answer.or(Err(GrantError::Unsupported))?,
            };
        let address = details
            .verification_uri_complete()
            .map_or(details.verification_uri().as_str(), |complete| complete.secret());
        Ok(Self {
            address: web(address).ok_or(GrantError::Unsupported)?.into(),
            code: text::line(details.user_code().secret(), 40),
            login: Login { device_id, oauth: Some(registration), ..Login::default() },
            client,
            details,
        })
    }

    pub async fn finish(self, server: &Server) -> Result<Login, GrantError> {
        let patience = self.details.expires_in().min(MAX_WAIT);
        match self
            .client
            .exchange_device_access_token(&self.details)
            .request_async(server, tokio::time::sleep, Some(patience))
            .await
        {
            Ok(answer) => Ok(with_tokens(self.login, &answer)),
            Err(RequestTokenError::ServerResponse(error))
                if *error.error() == DeviceCodeErrorResponseType::ExpiredToken =>
            {
                Err(GrantError::Expired)
            }
            Err(RequestTokenError::ServerResponse(_)) => Err(GrantError::Denied),
            Err(_) => Err(GrantError::Matrix(MatrixError::Server)),
        }
    }
}

pub async fn refresh(server: &Server, login: &Login, registration: &Registration) -> Result<Login, MatrixError> {
    let (client, token) =
        (token_client(registration)?, RefreshToken::new(login.refresh_token.clone().ok_or(Rejection::BrowserSignIn)?));
    match client.exchange_refresh_token(&token).request_async(server).await {
        Ok(answer) => Ok(with_tokens(login.clone(), &answer)),
        Err(RequestTokenError::ServerResponse(_)) => Err(Rejection::BrowserSignIn.into()),
        Err(RequestTokenError::Request(error)) => Err(error),
        Err(_) => Err(MatrixError::Malformed),
    }
}

/// Ends the sign-in, and with it the device. The crate would refuse a server that is reached without TLS.
pub async fn revoke(server: &Server, login: &Login, client_id: &str, endpoint: &str) -> Result<(), MatrixError> {
    let token = login.refresh_token.as_deref().or(login.access_token.as_deref()).unwrap_or_default();
    let form = form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("token", token), ("client_id", client_id)])
        .finish();
    let request = server.request_to(Method::POST, Url::parse(endpoint).or(Err(MatrixError::Malformed))?);
    request.with_bytes("application/x-www-form-urlencoded", form.into_bytes()).body().await.map(drop)
}
