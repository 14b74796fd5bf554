//! Files in encrypted rooms.

use std::io::Read;

use matrix_sdk_crypto::AttachmentEncryptor;
use serde_json::{Value, json};

/// The bytes to upload, and the event's `file` object less its `url`.
pub fn encrypt(mut data: &[u8]) -> std::io::Result<(Vec<u8>, Value)> {
    let mut sealed = Vec::with_capacity(data.len());
    let mut encryptor = AttachmentEncryptor::new(&mut data);
    encryptor.read_to_end(&mut sealed)?;
    Ok((sealed, json!(encryptor.finish())))
}
