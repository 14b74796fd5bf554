//! All that the bridge itself says in a room. The words are in `en.ftl` and `zh.ftl`.

pub mod catalogue;
pub mod steps;
#[cfg(test)]
mod tests;
