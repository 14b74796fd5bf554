//! Why a turn failed, by DSH's code alone, since the provider's own text may hold anything.

use std::fmt;

pub struct Failure {
    pub cause: &'static str,
    /// For a person in a room.
    next_step: &'static str,
}

impl Failure {
    pub fn of(code: &str) -> Self {
        let (cause, next_step) = match code {
            "QUOTA" => ("The model's account has no balance left.", "Top it up, and ask again."),
            "CONTEXT_WINDOW_EXCEEDED" => {
                ("The conversation is too long for the model.", "An owner can send !compact or !new; then ask again.")
            }
            "SERVER" | "EMPTY_RESPONSE" | "MALFORMED_RESPONSE" | "STREAM_CLOSED" => {
                ("The model's service is failing.", "Ask again in a while.")
            }
            "RATE_LIMIT" => ("The model's service is limiting requests.", "Ask again in a while."),
            "TRANSPORT" | "TIMEOUT" | "LLM_STREAM_IDLE_TIMEOUT" => {
                ("DSH cannot reach the model's service.", "Check its network, and ask again.")
            }
            "AUTH"
            | "MISSING_CREDENTIAL"
            | "INVALID_CREDENTIAL"
            | "ACCOUNT_SIGN_IN_REQUIRED"
            | "ACCOUNT_TOKEN_INVALID" => {
                ("The model's service did not accept DSH's key.", "Correct it in DSH's settings, and ask again.")
            }
            _ => ("The agent's turn failed.", "DSH shows why."),
        };
        Self { cause, next_step }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.cause, self.next_step)
    }
}
