//! Opens the machine, and gives it what a sync brings.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use matrix_sdk_common::deserialized_responses::ProcessedToDeviceEvent;
use matrix_sdk_crypto::{DecryptionSettings, EncryptionSyncChanges, TrustRequirement};
use ruma::api::client::sync::sync_events::DeviceLists;
use ruma::events::AnyToDeviceEvent;
use ruma::serde::Raw;
use ruma::{OneTimeKeyAlgorithm, OwnedUserId, UInt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::status::DeviceStatus;
use super::store::{StoredMachine, failed};
use super::troubles::{BrokenSessions, SlowUsers};
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::private;
use crate::support::{digest, lock};

/// The machine decrypts whatever it can, and `rooms` judges the sender.
pub(super) const DECRYPTION: DecryptionSettings =
    DecryptionSettings { sender_device_trust_requirement: TrustRequirement::Untrusted };
const STORE_FILE: &str = "matrix-sdk-crypto.sqlite3";

pub struct Crypto {
    pub(in crate::matrix) machine: StoredMachine,
    /// The machine wants one exchange with the server at a time.
    pub(super) exchange: tokio::sync::Mutex<()>,
    pub(super) status: Mutex<DeviceStatus>,
    /// What the last sync said of our one-time keys.
    pub(super) key_counts: Mutex<Option<KeyCounts>>,
    /// Sessions that the backup was asked for in vain.
    pub(super) not_in_backup: Mutex<HashSet<String>>,
    /// There may be room keys to back up, or a device to sign again.
    pub(super) chores: Notify,
    /// The identity is to be set up again.
    pub(super) new_recovery_key: AtomicBool,
    /// The count of sign-ins when our keys were last seen on the server.
    pub(super) published: Mutex<Option<u32>>,
    pub(super) shared: super::shared::SharedKeys,
    /// Whose cross-signed sessions alone get room keys.
    pub(super) signed_only: Mutex<Vec<(OwnedUserId, bool)>>,
    pub(super) slow: SlowUsers,
    pub(super) broken: BrokenSessions,
    /// Who has asked to verify us lately.
    pub(in crate::matrix) verifying: watch::Sender<Vec<OwnedUserId>>,
}

/// The part of a sync response that is for the machine.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Changes {
    to_device: ToDevice,
    device_lists: DeviceLists,
    device_one_time_keys_count: BTreeMap<OneTimeKeyAlgorithm, UInt>,
    device_unused_fallback_key_types: Option<Vec<OneTimeKeyAlgorithm>>,
}

type KeyCounts = (BTreeMap<OneTimeKeyAlgorithm, UInt>, Option<Vec<OneTimeKeyAlgorithm>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToDevice {
    events: Vec<Raw<AnyToDeviceEvent>>,
}

/// One store for each device. An old device's store is never touched again.
fn store_directory(directory: &Path, api: &Api) -> PathBuf {
    directory.join("devices").join(digest(&format!("{} {}", api.session.user_id, api.session.device_id), 24))
}

/// Whether this device has ever served an encrypted room.
pub fn has_store(directory: &Path, api: &Api) -> bool {
    store_directory(directory, api).join(STORE_FILE).exists()
}

/// The signing key that the server has for this device.
pub async fn published_key(api: &Api) -> Result<Option<String>, MatrixError> {
    let (user_id, device_id) = (api.session.user_id.as_str(), api.session.device_id.as_str());
    let answer: Value = api.post(&["keys", "query"], &json!({"device_keys": {user_id: [device_id]}})).json().await?;
    // An answer that does not speak of us must not be read as "no keys", or we would overwrite them.
    let devices = answer["device_keys"].as_object().ok_or(MatrixError::Malformed)?;
    let device = devices.get(user_id).and_then(|devices| devices.get(device_id));
    Ok(device.map(|device| device["keys"][format!("ed25519:{device_id}")].as_str().unwrap_or_default().to_owned()))
}

impl Crypto {
    /// `None` if the device has keys that are not ours. Uploading ours would destroy the other client's.
    pub async fn open(directory: &Path, api: &Api) -> Result<Option<Self>, MatrixError> {
        let published = published_key(api).await?;
        if api.session.device_id.as_str().is_empty() || (published.is_some() && !has_store(directory, api)) {
            return Ok(None);
        }
        let path = store_directory(directory, api);
        private::directory(&path).and_then(|()| private::file(&path.join(STORE_FILE))).map_err(failed)?;
        let machine = StoredMachine::open(&path, &api.session.user_id, &api.session.device_id).await?;
        let fingerprint = machine.identity_keys().ed25519.to_base64();
        let crypto = Self {
            machine,
            exchange: Default::default(),
            status: Mutex::new(DeviceStatus {
                id: api.session.device_id.to_string(),
                fingerprint: Some(fingerprint.clone()),
                ..Default::default()
            }),
            key_counts: Mutex::default(),
            not_in_backup: Mutex::default(),
            shared: Default::default(),
            signed_only: Mutex::default(),
            slow: SlowUsers::default(),
            broken: BrokenSessions::default(),
            verifying: watch::Sender::default(),
            chores: Notify::new(),
            new_recovery_key: AtomicBool::new(false),
            published: Mutex::new(published.as_ref().map(|_| api.session.sign_ins())),
        };
        Ok(published.is_none_or(|key| key == fingerprint).then_some(crypto))
    }

    pub fn status(&self) -> DeviceStatus {
        lock(&self.status).clone()
    }

    /// Takes a sync's changes, and tells whether they brought room keys or news of devices. They are on disk when this returns, so the
    /// next sync may acknowledge them. `first` is for a sync that has no `since`.
    pub async fn receive(&self, api: &Api, changes: Changes, first: bool) -> Result<bool, MatrixError> {
        let counts = (changes.device_one_time_keys_count, changes.device_unused_fallback_key_types);
        let signed_in_again = *lock(&self.published) != Some(api.session.sign_ins());
        let quiet = changes.to_device.events.is_empty() && changes.device_lists.is_empty();
        // Most syncs bring nothing for the machine, and telling it so would cost a write to its store.
        if quiet && !first && !signed_in_again && lock(&self.key_counts).as_ref() == Some(&counts) {
            return Ok(false);
        }
        if first {
            // We were not told whose devices changed while we were away.
            self.machine.mark_all_tracked_users_as_dirty().await.map_err(failed)?;
        }
        let devices_changed = !changes.device_lists.changed.is_empty();
        self.slow.note_changes((!first).then_some(&changes.device_lists.changed));
        // The identity may have been reset, or another session may have signed this device.
        let mut own_changed = changes.device_lists.changed.iter().any(|user_id| user_id == self.machine.user_id())
            || (first && lock(&self.key_counts).is_some());
        let kind = |raw: &Raw<AnyToDeviceEvent>| raw.get_field::<String>("type").ok().flatten().unwrap_or_default();
        let asking = changes.to_device.events.iter().filter(|raw| kind(raw) == "m.key.verification.request");
        let asking: Vec<OwnedUserId> = asking.filter_map(|raw| raw.get_field("sender").ok()?).collect();
        self.expect_verification(api, asking).await;
        let changes = EncryptionSyncChanges {
            to_device_events: changes.to_device.events,
            changed_devices: &changes.device_lists,
            one_time_keys_counts: &counts.0,
            unused_fallback_keys: counts.1.as_deref(),
            next_batch_token: None,
        };
        let received = self.machine.receive_sync_changes(changes, &DECRYPTION).await;
        self.shared.devices_changed();
        let (processed, room_keys) = received.map_err(failed)?;
        for event in &processed {
            match event {
                ProcessedToDeviceEvent::UnableToDecrypt { encrypted_event, .. } => self.broken.note(encrypted_event),
                ProcessedToDeviceEvent::Decrypted { raw, .. } => own_changed |= kind(raw) == "m.secret.send",
                _ => {}
            }
        }
        if own_changed {
            self.recovery_key_changed();
        }
        self.verifying.send_if_modified(|users| !users.is_empty());
        self.flush(api).await?;
        if signed_in_again {
            self.republish(api).await?;
        }
        *lock(&self.key_counts) = Some(counts);
        if signed_in_again || !room_keys.is_empty() {
            self.chores.notify_one();
        }
        Ok(devices_changed || !processed.is_empty())
    }

    /// A device that was signed out loses its keys on the server, and the machine uploads them only once.
    pub async fn republish(&self, api: &Api) -> Result<(), MatrixError> {
        let sign_ins = api.session.sign_ins();
        if published_key(api).await?.is_none() {
            let device = self
                .machine
                .get_device(self.machine.user_id(), self.machine.device_id(), None)
                .await
                .map_err(failed)?;
            let keys =
                json!({"device_keys": device.ok_or(MatrixError::KeyStore("no device of ours"))?.as_device_keys()});
            api.post(&["keys", "upload"], &keys).send().await?;
            lock(&self.status).signed = false;
        }
        *lock(&self.published) = Some(sign_ins);
        Ok(())
    }
}
