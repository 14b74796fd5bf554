mod crashes;
mod homeserver;
