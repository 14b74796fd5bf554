//! The `remote` part of crosstalk's config.

use crate::config::{ConfigError, Fields, invalid};
use crate::crosstalk::store::identity;
use crate::matrix::address;
use crate::matrix::users::Users;

#[derive(Clone, Debug)]
pub struct Remote {
    /// A room ID or an alias.
    pub room: String,
    pub machine: String,
    pub users: Users,
}

impl Remote {
    pub fn parse(fields: Fields<'_>) -> Result<Self, ConfigError> {
        fields.only(&["roomId", "machine", "users"])?;
        let Some(room) = fields.parsed("roomId", address::room, address::ROOM_FORMS)? else {
            return invalid("roomId", "is required");
        };
        let Some(machine) =
            fields.text("machine")?.map(|name| name.to_ascii_lowercase()).filter(|name| identity::is_name(name))
        else {
            return invalid("machine", "must be this machine's name, in letters, digits and hyphens");
        };
        let users = Users::parse(fields, "users")?;
        if users.is_empty() {
            invalid("users", "must list the accounts of the other machines")
        } else {
            Ok(Self { room, machine, users })
        }
    }
}
