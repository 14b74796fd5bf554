//! The machine on its SQLite store, in a form that any thread may drop.

use std::ops::Deref;
use std::path::Path;

use matrix_sdk_crypto::OlmMachine;
use matrix_sdk_sqlite::{SqliteCryptoStore, SqliteStoreConfig};
use ruma::{DeviceId, UserId};
use tokio::runtime::Handle;

use crate::matrix::error::MatrixError;
use crate::support::digest;

/// The folder of the key stores.
pub const DEVICES: &str = "devices";

/// Each device has a store of its own.
pub fn name(user_id: &UserId, device_id: &str) -> String {
    digest(&format!("{user_id} {device_id}"), 24)
}

/// The machine's errors can quote key material, so only their kind goes on.
pub(in crate::matrix) fn failed<E>(_: E) -> MatrixError {
    MatrixError::KeyStore(std::any::type_name::<E>())
}

/// Each of the store's connections panics if it is dropped outside a runtime, and a second panic aborts DSH. The last
/// holder can be the JavaScript thread, if it reports an event just as the row stops.
pub struct StoredMachine {
    /// Taken only by `drop`.
    machine: Option<OlmMachine>,
    runtime: Handle,
}

impl StoredMachine {
    pub async fn open(directory: &Path, user_id: &UserId, device_id: &DeviceId) -> Result<Self, MatrixError> {
        let config = SqliteStoreConfig::with_low_memory_config(directory).pool_max_size(2);
        let store = SqliteCryptoStore::open_with_config(&config).await.map_err(failed)?;
        let machine = OlmMachine::with_store(user_id, device_id, store, None).await.map_err(failed)?;
        Ok(Self { machine: Some(machine), runtime: Handle::current() })
    }
}

impl Deref for StoredMachine {
    type Target = OlmMachine;

    fn deref(&self) -> &OlmMachine {
        self.machine.as_ref().expect("the machine is there until it is dropped")
    }
}

impl Drop for StoredMachine {
    fn drop(&mut self) {
        // A runtime that has shut down will do: the connections then close on this thread.
        let _inside = self.runtime.enter();
        self.machine = None;
    }
}

#[cfg(test)]
mod tests {
    use ruma::{device_id, user_id};
    use tokio::runtime::Builder;

    use super::*;

    #[test]
    fn it_can_be_dropped_after_its_runtime_and_opened_again() {
        let directory = tempfile::tempdir().unwrap();
        let open_and_drop = || {
            let runtime = Builder::new_current_thread().enable_all().build().unwrap();
            let opening = StoredMachine::open(directory.path(), user_id!("@wren:hs.test"), device_id!("DEVICE"));
            let machine = runtime.block_on(opening).unwrap();
            drop(runtime);
            machine.identity_keys().ed25519
        };
        assert_eq!(open_and_drop(), open_and_drop());
    }
}
