//! Readiness: closed sets and counters, never server text or a secret.

use napi_derive::napi;

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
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
}

impl Detail {
    /// The state that this cause puts the bridge in; `None` if the bridge works all the same.
    pub fn state(self) -> Option<State> {
        Some(match self {
            Self::ServerUnreachable
            | Self::ServerError
            | Self::RateLimited
            | Self::NotAHomeserver
            | Self::CertificateUntrusted => State::Connecting,
            Self::ConversationArchived | Self::ConversationDeleted => State::Unbound,
            Self::BacklogFull => return None,
            _ => State::Failed,
        })
    }

    /// A file's error is a full disk, or else `self`.
    pub fn unless_disk_full(self, error: &std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull { Self::DiskFull } else { self }
    }

    /// Trying again would only repeat a rejected sign-in.
    pub fn is_final(self) -> bool {
        matches!(self, Self::TokenRejected | Self::WrongAccount | Self::WrongPassword | Self::PasswordUnsupported)
    }
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default)]
pub struct Readiness {
    pub state: State,
    pub detail: Option<Detail>,
    /// The key of the setting that is not valid.
    pub field: Option<String>,
    /// With `rate-limited`: how much longer the homeserver wants us to wait.
    pub wait_seconds: Option<u32>,
    pub workspace_id: Option<String>,
    pub session_id: Option<String>,
    pub room_id: Option<String>,
    pub replacement_room_id: Option<String>,
    pub encrypted: Option<bool>,
    pub device: Option<DeviceStatus>,
    /// Users whose last answer, command or remote mail was refused for want of proof.
    pub doubted: Vec<Doubted>,
    pub remote: Option<RemoteStatus>,
    pub counters: Counters,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default)]
pub struct DeviceStatus {
    pub id: String,
    /// Its Ed25519 key. Absent until it serves an encrypted room.
    pub fingerprint: Option<String>,
    /// Whether the account's identity has cross-signed it.
    pub signed: bool,
    pub backup: bool,
    pub recovery: Option<Recovery>,
}

/// What keeps the device from being signed or the backup from being used. Messages flow all the same.
#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Recovery {
    #[error("the account's recovery key is not set, and signing this device and reading the backup need it")]
    KeyMissing,
    #[error("the recovery key is not this account's")]
    KeyWrong,
    #[error("DSH could not read or save the recovery key, so no identity was made")]
    KeyNotSaved,
    #[error("the account's identity has no keys in secret storage; set up recovery in the client that made it")]
    NoSecretStorage,
    #[error("the homeserver refused the identity or the device's signature")]
    Refused,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug, Default)]
pub struct Counters {
    /// Triggers that have not entered the conversation yet.
    pub waiting: u32,
    /// Envelopes that DSH refused, or that were for an earlier room.
    pub set_aside: u32,
    /// Events whose key has not come.
    pub undecrypted: u32,
    /// Events whose key never came.
    pub undecryptable: u32,
    pub sends_pending: u32,
    pub sends_unknown: u32,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug)]
pub struct Doubted {
    pub user_id: String,
    pub doubt: Doubt,
}

#[napi(string_enum = "kebab-case")]
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("it came from a device that its owner has not cross-signed")]
    Unsigned,
    #[error("their identity has changed; accept it on the settings card if that was them")]
    IdentityChanged,
    #[error("it came from our own account, whose present recovery key this device does not have")]
    OwnIdentityLocked,
}

#[napi(object, object_from_js = false)]
#[derive(Clone, Debug)]
pub struct RemoteStatus {
    pub machine: String,
    /// Absent while it works.
    pub detail: Option<Detail>,
    /// The others that have been heard from.
    pub machines: Vec<String>,
}
