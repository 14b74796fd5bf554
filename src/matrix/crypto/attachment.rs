//! Files in encrypted rooms.

use std::io::Read;

use matrix_sdk_crypto::{AttachmentDecryptor, AttachmentEncryptor};
use serde_json::{Value, json};

/// The bytes to upload, and the event's `file` object less its `url`.
pub fn encrypt(mut data: &[u8]) -> std::io::Result<(Vec<u8>, Value)> {
    let mut ciphertext = Vec::with_capacity(data.len());
    let mut encryptor = AttachmentEncryptor::new(&mut data);
    encryptor.read_to_end(&mut ciphertext)?;
    Ok((ciphertext, json!(encryptor.finish())))
}

/// `None` if the bytes are not the ones that the event's `file` object describes.
pub fn decrypt(mut ciphertext: &[u8], file: &Value) -> Option<Vec<u8>> {
    let mut data = Vec::with_capacity(ciphertext.len());
    let description = serde_json::from_str(&file.to_string()).ok()?;
    AttachmentDecryptor::new(&mut ciphertext, description).ok()?.read_to_end(&mut data).ok()?;
    Some(data)
}
