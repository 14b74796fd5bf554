//! How each command is written and what it does, and why it does not work in every room.

pub const HELP: &str = "!help: this list";
pub const STOP: &str = "!stop: stop the running turn";
pub const STATUS: &str = "!status: what the agent is doing";
pub const STEER: &str = "!steer <words>: add words to the running turn";
pub const PEERS: &str = "!peers: list the workers";
pub const STOP_ONE: &str = "!stop <name>: stop a worker, job, goal or schedule that !status names";
pub const STOP_ALL: &str = "!stop all: stop all that the rooms have begun, from a private room";
pub const NEW: &str = "!new: start a fresh conversation";
pub const USE: &str = "!use <workspace>: move to another workspace";
pub const SESSIONS: &str = "!sessions: list the workspace's conversations";
pub const RESUME: &str = "!resume <number>: continue one of them";
pub const SHARE: &str = "!resume share: go back to the room's earlier conversation, and share it with all who are here";
pub const COMPACT: &str = "!compact: shorten the conversation's history";
pub const NAME: &str = "!name [name]: show or set the name by which peers and scripts reach it";
pub const MODEL: &str = "!model [name]: show or set the model";

pub const STOP_ALL_ELSEWHERE: &str =
    "That works only for an owner, in a room where every other member is one. Nothing was stopped.";
pub const RESUME_ELSEWHERE: &str =
    "Conversations are listed and resumed only in a room where every other member is an owner.";
pub const HELLO: &str = "Hello! Write to me here, and I will answer. Send !help to see the commands. To work with other people, invite me to their room.";
