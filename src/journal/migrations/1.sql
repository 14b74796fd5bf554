-- Small values by name, as JSON: cursors, the parcel in flight, pins and counters.
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The newest events that were read, so that pages which overlap are read once.
CREATE TABLE seen (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);

-- Room messages that are not handed over yet. `omitted` counts context evicted just before a record.
CREATE TABLE buffer (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  event_id TEXT NOT NULL UNIQUE,
  is_trigger INTEGER NOT NULL,
  length INTEGER NOT NULL,
  omitted INTEGER NOT NULL DEFAULT 0,
  record TEXT NOT NULL
);
CREATE INDEX buffer_triggers ON buffer (position) WHERE is_trigger;

-- What could not be handed over, kept for a person to read.
CREATE TABLE set_aside (position INTEGER PRIMARY KEY, time INTEGER NOT NULL, reason TEXT NOT NULL, text TEXT NOT NULL);

-- Sends whose request may have left and whose outcome is not known.
CREATE TABLE outbox (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, send TEXT NOT NULL);

-- Encrypted events whose key has not come.
CREATE TABLE undecrypted (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  event_id TEXT NOT NULL UNIQUE,
  room_id TEXT NOT NULL,
  time INTEGER NOT NULL,
  event TEXT NOT NULL
);

-- Remote crosstalk items that were taken, so that a replay is dropped.
CREATE TABLE relayed (key TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX relayed_time ON relayed (time);
