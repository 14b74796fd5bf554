//! Opens the machine, and gives it what a sync brings.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use futures_util::FutureExt;
use futures_util::future::join_all;
use matrix_sdk_common::deserialized_responses::ProcessedToDeviceEvent;
use matrix_sdk_crypto::store::types::RoomKeyInfo;
use matrix_sdk_crypto::{DecryptionSettings, EncryptionSyncChanges, TrustRequirement};
use ruma::api::client::sync::sync_events::DeviceLists;
use ruma::events::AnyToDeviceEvent;
use ruma::serde::Raw;
use ruma::{OneTimeKeyAlgorithm, OwnedUserId, UInt, UserId};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::lists::Lists;
use super::owed::{FindRoom, OwedKeys};
use super::rollback::Rollback;
use super::sessions::Sessions;
use super::status::DeviceStatus;
use super::store::{self, DEVICES, StoredMachine, failed};
use super::troubles::BrokenSessions;
use crate::matrix::api::Api;
use crate::matrix::error::MatrixError;
use crate::private;
use crate::support::{lock, together};

/// The machine decrypts whatever it can, and `rooms` judges the sender.
pub(super) const DECRYPTION: DecryptionSettings =
    DecryptionSettings { sender_device_trust_requirement: TrustRequirement::Untrusted };
const STORE_FILE: &str = "matrix-sdk-crypto.sqlite3";
const MAX_STEPS: usize = 50;

pub struct Crypto {
    pub(in crate::matrix) machine: StoredMachine,
    /// Held while the machine's devices or sessions change, or must not. Never across a request.
    pub(super) changing: tokio::sync::Mutex<()>,
    pub(super) uploading: tokio::sync::Mutex<()>,
    pub(super) flushing: tokio::sync::Mutex<()>,
    /// The machine may have messages for other devices.
    pub(super) unflushed: Notify,
    pub(super) status: Mutex<DeviceStatus>,
    /// What the last sync said of our one-time keys.
    pub(super) key_counts: Mutex<Option<KeyCounts>>,
    /// Sessions that the backup was asked for in vain.
    pub(super) not_in_backup: Mutex<HashSet<String>>,
    /// There may be room keys to back up, or a device to sign again.
    pub(super) chores: Notify,
    /// The identity is to be set up again.
    pub(super) new_recovery_key: AtomicBool,
    pub(super) is_to_reset: AtomicBool,
    /// The count of sign-ins when our keys were last seen on the server.
    pub(super) published: Mutex<Option<u32>>,
    pub(super) shared: super::shared::SharedKeys,
    /// Whose cross-signed sessions alone get room keys.
    pub(super) signed_only: Mutex<Vec<(OwnedUserId, bool)>>,
    pub(super) lists: Lists,
    pub(super) sessions: Sessions,
    pub(super) owed: OwedKeys,
    pub(super) rollback: Rollback,
    pub(super) broken: BrokenSessions,
    /// Steps of verifications that the machine has not been given yet.
    steps: Mutex<Vec<Raw<AnyToDeviceEvent>>>,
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

/// By the spec, a count that a sync leaves out is zero.
fn with_zero(mut counts: BTreeMap<OneTimeKeyAlgorithm, UInt>) -> BTreeMap<OneTimeKeyAlgorithm, UInt> {
    counts.entry(OneTimeKeyAlgorithm::SignedCurve25519).or_default();
    counts
}

fn kind(event: &Raw<AnyToDeviceEvent>) -> String {
    event.get_field("type").ok().flatten().unwrap_or_default()
}

fn store_directory(directory: &Path, api: &Api) -> PathBuf {
    directory.join(DEVICES).join(store::name(&api.session.user_id, api.session.device_id.as_str()))
}

/// Whether this device has ever served an encrypted room.
pub fn has_store(directory: &Path, api: &Api) -> bool {
    store_directory(directory, api).join(STORE_FILE).exists()
}

/// The signing key that the server has for this device.
pub async fn published_key(api: &Api) -> Result<Option<String>, MatrixError> {
    let (user_id, device_id) = (api.session.user_id.as_str(), api.session.device_id.as_str());
    let answer: Value = api.post(&["keys", "query"], &json!({"device_keys": {user_id: [device_id]}})).json().await?;
    // A server may leave out a device that has no keys. A failure must not be read so, or we would overwrite them.
    if !answer.is_object() || answer["failures"].as_object().is_some_and(|failures| !failures.is_empty()) {
        return Err(MatrixError::Malformed);
    }
    let device = answer["device_keys"][user_id].get(device_id);
    Ok(device.map(|device| device["keys"][format!("ed25519:{device_id}")].as_str().unwrap_or_default().to_owned()))
}

impl Crypto {
    /// `None` if the device has keys that are not ours. Uploading ours would destroy the other client's.
    pub async fn open(directory: &Path, api: &Api) -> Result<Option<Self>, MatrixError> {
        let (published, is_new) = (published_key(api).await?, !has_store(directory, api));
        if api.session.device_id.as_str().is_empty() || (published.is_some() && is_new) {
            return Ok(None);
        }
        let path = store_directory(directory, api);
        private::directory(&path).and_then(|()| private::file(&path.join(STORE_FILE))).map_err(failed)?;
        let machine = StoredMachine::open(&path, &api.session.user_id, &api.session.device_id).await?;
        let fingerprint = machine.identity_keys().ed25519.to_base64();
        if published.as_ref().is_some_and(|key| *key != fingerprint) {
            return Ok(None);
        }
        let (rollback, rolled_back) = if is_new { Default::default() } else { Rollback::check(&machine, api).await? };
        let crypto = Self {
            owed: OwedKeys::load(&machine).await?,
            machine,
            changing: Default::default(),
            uploading: Default::default(),
            flushing: Default::default(),
            unflushed: Notify::new(),
            status: Mutex::new(DeviceStatus {
                id: api.session.device_id.to_string(),
                fingerprint: Some(fingerprint),
                ..Default::default()
            }),
            key_counts: Mutex::default(),
            not_in_backup: Mutex::default(),
            shared: Default::default(),
            signed_only: Mutex::default(),
            lists: Lists::default(),
            sessions: Sessions::default(),
            rollback,
            steps: Mutex::default(),
            broken: BrokenSessions::default(),
            verifying: watch::Sender::default(),
            chores: Notify::new(),
            new_recovery_key: AtomicBool::new(false),
            is_to_reset: AtomicBool::new(false),
            published: Mutex::new(published.as_ref().map(|_| api.session.sign_ins())),
        };
        crypto.lists.track(std::slice::from_ref(&api.session.user_id));
        if rolled_back {
            crypto.give_to_machine(Vec::new(), &(with_zero(BTreeMap::new()), None)).await?;
        }
        Ok(Some(crypto))
    }

    /// Runs the requests that nothing waits for long. `new_keys` fires when someone's devices have been listed.
    pub async fn run(&self, api: &Api, new_keys: &watch::Sender<()>, find_room: &FindRoom<'_>) {
        let home = self.machine.user_id().server_name();
        let (list, connect) = (|users| self.list(api, users).boxed(), |users| self.connect(api, users).boxed());
        let connected = || self.owed.news.notify_one();
        let listed = || {
            new_keys.send_replace(());
            connected();
        };
        together([
            self.lists.queue.run(home, &list, &listed).boxed(),
            self.sessions.queue.run(home, &connect, &connected).boxed(),
            self.deliver_owed_keys(api, find_room).boxed(),
            self.rollback.count_uses(&self.machine, api).boxed(),
            self.keep_flushing(api).boxed(),
        ])
        .await;
    }

    /// Whether we have given up waiting for the user's list of devices.
    pub fn lacks_devices_of(&self, user_id: &UserId) -> bool {
        self.lists.queue.is_late(user_id)
    }

    pub fn status(&self) -> DeviceStatus {
        lock(&self.status).clone()
    }

    /// Takes a sync's changes, and tells whether they brought room keys or news of devices. They are on disk when this returns, so the
    /// next sync may acknowledge them. `first` is for a sync that has no `since`.
    pub async fn receive(&self, api: &Api, changes: Changes, first: bool) -> Result<bool, MatrixError> {
        let counts = (with_zero(changes.device_one_time_keys_count), changes.device_unused_fallback_key_types);
        let signed_in_again = *lock(&self.published) != Some(api.session.sign_ins());
        let quiet = changes.to_device.events.is_empty() && changes.device_lists.is_empty();
        // Most syncs bring nothing for the machine, and telling it so would cost a write to its store.
        if quiet && !first && !signed_in_again && lock(&self.key_counts).as_ref() == Some(&counts) {
            return Ok(false);
        }
        let devices_changed = !changes.device_lists.changed.is_empty();
        self.lists.note_changes(&changes.device_lists, first);
        self.shared.devices_changed();
        // The identity may have been reset, or another session may have signed this device.
        let mut own_changed = changes.device_lists.changed.iter().any(|user_id| user_id == self.machine.user_id())
            || (first && lock(&self.key_counts).is_some());
        let (steps, events): (Vec<_>, Vec<_>) =
            changes.to_device.events.into_iter().partition(|raw| kind(raw).starts_with("m.key.verification."));
        let (processed, room_keys) = self.give_to_machine(events, &counts).await?;
        for event in &processed {
            match event {
                ProcessedToDeviceEvent::UnableToDecrypt { encrypted_event, .. } => {
                    // The device may be one that we do not know yet. Its list's arrival has it mended.
                    let sender = self.broken.note(encrypted_event);
                    self.lists.queue.ask(sender.filter(|sender| self.lists.is_tracked(sender)));
                }
                ProcessedToDeviceEvent::Decrypted { raw, .. } => {
                    self.rollback.note_use();
                    own_changed |= kind(raw) == "m.secret.send";
                }
                _ => {}
            }
        }
        if own_changed {
            self.recovery_key_changed();
        }
        self.unflushed.notify_one();
        self.upload_keys(api).await?;
        if signed_in_again {
            self.republish(api).await?;
        }
        *lock(&self.key_counts) = Some(counts);
        self.verifying.send_if_modified(|users| {
            let mut waiting = lock(&self.steps);
            waiting.extend(steps);
            waiting.truncate(MAX_STEPS);
            !users.is_empty() || !waiting.is_empty()
        });
        if signed_in_again || !room_keys.is_empty() {
            self.chores.notify_one();
        }
        Ok(devices_changed || !processed.is_empty())
    }

    async fn give_to_machine(
        &self,
        to_device_events: Vec<Raw<AnyToDeviceEvent>>,
        counts: &KeyCounts,
    ) -> Result<(Vec<ProcessedToDeviceEvent>, Vec<RoomKeyInfo>), MatrixError> {
        let changes = EncryptionSyncChanges {
            to_device_events,
            changed_devices: &DeviceLists::new(),
            one_time_keys_counts: &counts.0,
            unused_fallback_keys: counts.1.as_deref(),
            next_batch_token: None,
        };
        let _changing = self.changing.lock().await;
        let received = self.machine.receive_sync_changes(changes, &DECRYPTION).await;
        self.shared.devices_changed();
        received.map_err(failed)
    }

    /// Gives the machine the steps of verifications that syncs have brought. No sync waits for their senders' devices.
    pub async fn take_verification_steps(&self, api: &Api) -> Result<(), MatrixError> {
        let steps = std::mem::take(&mut *lock(&self.steps));
        let requests = steps.iter().filter(|raw| kind(raw) == "m.key.verification.request");
        let asking: HashSet<OwnedUserId> = requests.filter_map(|raw| raw.get_field("sender").ok()?).collect();
        let listings: Vec<_> = asking.into_iter().map(|user_id| self.expect_verification(api, user_id)).collect();
        join_all(listings).await;
        // To the machine, a count that is left out has not changed.
        if steps.is_empty() { Ok(()) } else { self.give_to_machine(steps, &KeyCounts::default()).await.map(drop) }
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
