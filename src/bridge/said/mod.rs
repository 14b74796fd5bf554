//! Which of the model's words and files are meant for the person.

pub mod parts;
pub mod silence;
