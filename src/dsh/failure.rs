//! Why a turn failed, by DSH's code alone, since the provider's own text may hold anything.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure {
    /// Chooses what a room is told.
    pub name: &'static str,
    /// For a peer that asked.
    pub cause: &'static str,
}

impl Failure {
    pub fn of(code: &str) -> Self {
        let (name, cause) = match code {
            "QUOTA" => ("balance", "The model's account has no balance left."),
            "CONTEXT_WINDOW_EXCEEDED" => ("too-long", "The conversation is too long for the model."),
            "SERVER" | "EMPTY_RESPONSE" | "MALFORMED_RESPONSE" | "STREAM_CLOSED" => {
                ("service", "The model's service is failing.")
            }
            "RATE_LIMIT" => ("rate", "The model's service is limiting requests."),
            "TRANSPORT" | "TIMEOUT" | "LLM_STREAM_IDLE_TIMEOUT" => ("network", "DSH cannot reach the model's service."),
            "AUTH"
            | "MISSING_CREDENTIAL"
            | "INVALID_CREDENTIAL"
            | "ACCOUNT_SIGN_IN_REQUIRED"
            | "ACCOUNT_TOKEN_INVALID" => ("key", "The model's service did not accept DSH's key."),
            _ => ("other", "The agent's turn failed."),
        };
        Self { name, cause }
    }
}
