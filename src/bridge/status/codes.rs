//! The closed sets of the status. They never hold server text or a secret.

use napi_derive::napi;
use serde::Serialize;

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Disabled,
    MissingSettings,
    MissingCredential,
    #[default]
    Connecting,
    Bound,
    Unbound,
    Failed,
}

/// Why the bridge is not simply working. `Display` is the sentence for the log.
#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    #[error("a setting is not valid")]
    InvalidSettings,
    #[error("DSH could not read or save a credential")]
    CredentialUnavailable,
    #[error("the workspace does not exist")]
    WorkspaceNotFound,
    #[error("DSH could not read the workspace's conversations")]
    SessionInspectionFailed,
    #[error("DSH did not accept the Matrix tools")]
    ToolRegistrationFailed,
    #[error("the bridge stopped on an internal error")]
    MatrixStartFailed,
    #[error("the native addon could not be loaded")]
    AddonUnavailable,
    #[error("this DSH release lacks a service that the plugin needs")]
    HostUnsupported,
    #[error("the homeserver cannot be reached")]
    ServerUnreachable,
    #[error("the homeserver answers with errors")]
    ServerError,
    #[error("the homeserver is limiting the account's rate")]
    RateLimited,
    #[error("the address does not answer as a Matrix homeserver")]
    NotAHomeserver,
    #[error("the homeserver's TLS certificate is not trusted")]
    CertificateUntrusted,
    #[error("the homeserver rejected the access token; sign in again")]
    TokenRejected,
    #[error("the access token belongs to another user than userId")]
    WrongAccount,
    #[error("the homeserver rejected the password")]
    WrongPassword,
    #[error("the homeserver does not offer password sign-in; use an access token")]
    PasswordUnsupported,
    #[error("the account is not in that room")]
    RoomNotJoined,
    #[error("no room has that alias")]
    RoomAliasUnknown,
    #[error("the account has left the room or was removed from it")]
    RemovedFromRoom,
    #[error("the room was upgraded and has a successor")]
    RoomUpgraded,
    #[error("the room is encrypted, and the token's device has another client's keys; set a password")]
    EncryptionNeedsPassword,
    #[error("the encryption store cannot be read or written")]
    CryptoStoreFailed,
    #[error("the disk is full")]
    DiskFull,
    #[error("the journal is damaged")]
    JournalDamaged,
    #[error("the journal was written by a newer dsh-parley")]
    JournalTooNew,
    #[error("another DSH on this home holds the journal")]
    JournalLocked,
    #[error("the journal cannot be read or written")]
    JournalUnavailable,
    #[error("the bound conversation was archived")]
    ConversationArchived,
    #[error("the bound conversation was deleted")]
    ConversationDeleted,
    #[error("too many messages wait for the conversation; newer ones stay on the homeserver")]
    BacklogFull,
    #[error("remote crosstalk needs the homeserver, user ID and password of the dsh-matrix settings")]
    NoAccount,
    #[error("the remote room is the bridge's own room")]
    SameRoom,
    #[error("the remote room is not encrypted")]
    RoomNotEncrypted,
    #[error("this device is not cross-signed; set the account's recovery key")]
    DeviceUnsigned,
    #[error("another user has a machine of this machine's name")]
    MachineNameTaken,
    #[error("another DSH carries the remote mail of this crosstalk directory")]
    CarriedElsewhere,
    #[error("the crosstalk directory cannot be written")]
    CrosstalkUnavailable,
    #[error("no workspace is set")]
    NoWorkspace,
    #[error("DSH did not create the conversation; check the preset and the permissions")]
    ConversationNotCreated,
    #[error("another machine serves the owners' rooms")]
    ServedElsewhere,
    #[error("the agent serves 1,000 rooms already")]
    TooManyRooms,
    #[error("the agent has 10,000 chats already")]
    TooManyChats,
    #[error("the account is locked")]
    AccountLocked,
    #[error("the account is deactivated")]
    AccountDeactivated,
    #[error("the account has as many devices as the homeserver allows")]
    DeviceLimit,
    #[error("the homeserver's policy bars the account")]
    PolicyRefused,
    #[error("the sign-in through the browser has ended; sign in again")]
    SignInEnded,
    #[error("the homeserver offers no sign-in through the browser")]
    BrowserUnsupported,
    #[error("the sign-in was refused in the browser")]
    BrowserDenied,
    #[error("the code was not entered in time")]
    BrowserExpired,
    #[error("a member's client keeps its keys from this device, which is not signed")]
    KeysWithheld,
    #[error("neither a password nor an access token is set")]
    NoCredential,
    #[error("that homeserver does not host the account's server name")]
    WrongHomeserver,
    #[error("no homeserver was found for the account's server name")]
    HomeserverNotFound,
    #[error("the homeserver has no account with the owner's ID")]
    OwnerUnknown,
    #[error("the agent's account is an owner's")]
    OwnAccount,
    #[error("the present account's recovery key has not been saved")]
    RecoveryKeyUnsaved,
    #[error("the homeserver does not let the account leave the room")]
    LeaveRefused,
    #[error("that is not a room's ID, alias or link")]
    NotARoomAddress,
    #[error("the homeserver did not let the account make a room")]
    ChatRefused,
}

impl Detail {
    /// The state that this cause puts the bridge in; `None` if the bridge works all the same.
    pub fn state(self) -> Option<State> {
        Some(match self {
            Self::ServerUnreachable
            | Self::ServerError
            | Self::RateLimited
            | Self::AccountLocked
            | Self::NotAHomeserver
            | Self::CertificateUntrusted => State::Connecting,
            Self::ConversationArchived | Self::ConversationDeleted | Self::NoWorkspace => State::Unbound,
            Self::BacklogFull | Self::KeysWithheld | Self::ServedElsewhere | Self::TooManyChats => return None,
            _ => State::Failed,
        })
    }
}
