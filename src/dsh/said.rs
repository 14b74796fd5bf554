//! What the model has written and presented in a turn.

#[derive(Clone, Debug, PartialEq)]
pub enum Said {
    Text {
        text: String,
        /// The tool that the same message calls. Without one the turn ends, unless a report has come meanwhile.
        before: Option<String>,
    },
    /// An answer that more of its request has overtaken. The model is asked for a whole one.
    Superseded(String),
    File(Presented),
}

/// A file that DSH's `present` tool has named. Its path may lie anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Presented {
    pub path: String,
    pub description: Option<String>,
    /// A person has approved that call.
    pub approved: bool,
}
