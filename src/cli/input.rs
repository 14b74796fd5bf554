//! The text of a message: an argument, or standard input.

use std::io::{IsTerminal, Read};

use super::output::{Exit, Output};
use crate::crosstalk::store::message::MAX_TEXT;

const NOT_TEXT: &str = "Standard input is not UTF-8 text. Convert it, for example with iconv -t UTF-8.";

pub fn text(argument: Option<String>) -> Result<String, Output> {
    let text = argument.filter(|text| text != "-").map_or_else(standard_input, Ok)?;
    if text.chars().count() > MAX_TEXT { Err(too_long()) } else { Ok(text) }
}

fn too_long() -> Output {
    Output::error(Exit::Usage, format!("The message is too long. It may have {MAX_TEXT} characters."))
}

fn standard_input() -> Result<String, Output> {
    const MAX_BYTES: usize = 4 * MAX_TEXT + 4;
    let (input, mut bytes) = (std::io::stdin(), Vec::new());
    if input.is_terminal() {
        return Err(Output::error(Exit::Usage, "Give the message as an argument or on standard input."));
    }
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| Output::error(Exit::Failure, error))?;
    if bytes.len() > MAX_BYTES {
        return Err(too_long());
    }
    // No text has a NUL, and UTF-16 is full of them.
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
        .ok_or_else(|| Output::error(Exit::Usage, NOT_TEXT))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end().to_owned())
}
