//! What a command ends with.

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
    NoSuchPeer = 3,
    Refused = 4,
    NoAnswer = 5,
    Declined = 6,
}

/// What a command has to say, as data and in words.
pub struct Output {
    pub exit: Exit,
    pub json: Value,
    pub out: String,
    pub err: String,
}

impl Output {
    pub fn error(exit: Exit, error: impl ToString) -> Self {
        Self { exit, json: json!({"error": error.to_string()}), out: String::new(), err: error.to_string() }
    }
}
