-- Version 2 keys everything by room or chat. `meta` and `relayed` stay as they are.

CREATE TABLE account (user_id TEXT PRIMARY KEY, login TEXT NOT NULL) WITHOUT ROWID;

-- `cursor` is how far the room has been read as `user_id`. `facts` is JSON: see `RoomFacts`.
CREATE TABLE room (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  room_id TEXT NOT NULL UNIQUE,
  user_id TEXT,
  cursor TEXT,
  agent_turns INTEGER NOT NULL DEFAULT 0,
  facts TEXT NOT NULL DEFAULT '{}'
);

-- A room, or one of its threads, with its conversation. `state` is JSON: see `ChatState`.
CREATE TABLE chat (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  room INTEGER NOT NULL,
  thread TEXT NOT NULL DEFAULT '',
  session_id TEXT UNIQUE,
  state TEXT NOT NULL DEFAULT '{}',
  UNIQUE (room, thread)
);

-- Every conversation that a chat has ever had. `private` is set once it has served a private room.
CREATE TABLE conversation (
  session_id TEXT PRIMARY KEY,
  chat INTEGER NOT NULL,
  workspace_id TEXT,
  private INTEGER NOT NULL DEFAULT 0,
  used INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX conversation_chat ON conversation (chat);

-- What is not handed over yet. `kind` is 0 for context, 1 for a trigger and 2 for a command. `omitted` counts the
-- context that was evicted just before a record.
CREATE TABLE inbox (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  room INTEGER NOT NULL,
  chat INTEGER NOT NULL,
  event_id TEXT NOT NULL,
  kind INTEGER NOT NULL,
  length INTEGER NOT NULL,
  omitted INTEGER NOT NULL DEFAULT 0,
  record TEXT NOT NULL,
  UNIQUE (room, event_id)
);
CREATE INDEX inbox_chat ON inbox (chat, position);
CREATE INDEX inbox_waiting ON inbox (room, chat, position) WHERE kind > 0;

-- The envelope that DSH may have been given.
CREATE TABLE in_flight (chat INTEGER PRIMARY KEY, flight TEXT NOT NULL);

-- Turns whose outcome the room is still owed.
CREATE TABLE reply_due (position INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, due TEXT NOT NULL);
CREATE INDEX reply_due_chat ON reply_due (chat);

-- Counts that outlive the rows they count. Room 0 stands for rooms that are no longer served.
CREATE TABLE counter (room INTEGER NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL, PRIMARY KEY (room, name)) WITHOUT ROWID;

ALTER TABLE seen RENAME TO seen_1;
CREATE TABLE seen (room INTEGER NOT NULL, id TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (room, id)) WITHOUT ROWID;
CREATE INDEX seen_order ON seen (room, position);

ALTER TABLE undecrypted RENAME TO undecrypted_1;
CREATE TABLE undecrypted (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  room INTEGER NOT NULL,
  event_id TEXT NOT NULL,
  time INTEGER NOT NULL,
  event TEXT NOT NULL,
  reason TEXT NOT NULL,
  UNIQUE (room, event_id)
);

ALTER TABLE outbox ADD COLUMN room INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_room ON outbox (room);
ALTER TABLE set_aside ADD COLUMN room INTEGER NOT NULL DEFAULT 0;
CREATE INDEX set_aside_room ON set_aside (room);

-- What version 1 held. The bridge's room gets key 1 and chat 1.

INSERT INTO account SELECT substr(key, 7), value FROM meta WHERE key GLOB 'login:*';

INSERT INTO room (key, room_id, user_id, cursor, agent_turns)
  SELECT 1, value ->> 'room_id', value ->> 'user_id', value ->> 'token',
    coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'loop_guard'), 0)
  FROM meta WHERE key = 'cursor:bridge';
INSERT INTO chat (id, room, session_id)
  SELECT 1, 1, (SELECT value ->> '$' FROM meta WHERE key = 'last_bound') FROM room;
INSERT INTO conversation (session_id, chat) SELECT session_id, id FROM chat WHERE session_id IS NOT NULL;

INSERT INTO room (room_id, user_id, cursor, facts)
  SELECT value ->> 'room_id', value ->> 'user_id', value ->> 'token', '{"remote":true}' FROM meta WHERE key = 'cursor:remote'
  ON CONFLICT DO NOTHING;
INSERT OR IGNORE INTO room (room_id)
  SELECT substr(key, 12) FROM meta WHERE key GLOB 'encryption:*'
  UNION SELECT room_id FROM undecrypted_1
  UNION SELECT send ->> 'room_id' FROM outbox;
UPDATE room SET facts = json_set(facts, '$.encryption', json(meta.value))
  FROM meta WHERE meta.key = 'encryption:' || room.room_id;

INSERT INTO inbox SELECT position, 1, 1, event_id, is_trigger, length, omitted, record FROM buffer;
-- The envelope in flight names a position, which a new record must not get even if every row has gone.
DELETE FROM sqlite_sequence WHERE name = 'inbox';
UPDATE sqlite_sequence SET name = 'inbox' WHERE name = 'buffer';
INSERT INTO in_flight SELECT 1, value FROM meta WHERE key = 'in_flight';

INSERT INTO seen SELECT room.key, seen_1.id, seen_1.position FROM room, seen_1 WHERE room.user_id IS NOT NULL;
INSERT INTO undecrypted SELECT position, room.key, event_id, time, event, 'no-key' FROM undecrypted_1 JOIN room USING (room_id);
UPDATE outbox SET room = (SELECT key FROM room WHERE room_id = send ->> 'room_id');
UPDATE set_aside SET room = coalesce((SELECT room FROM chat), 0);
INSERT INTO counter SELECT coalesce((SELECT room FROM chat), 0), key, CAST(value AS INTEGER) FROM meta
  WHERE key IN ('set_aside', 'undecryptable', 'sends_unknown');

DROP TABLE buffer;
DROP TABLE seen_1;
DROP TABLE undecrypted_1;
-- With no room to give it to, `last_bound` stays for the main room's first choice.
DELETE FROM meta WHERE key GLOB 'login:*' OR key GLOB 'cursor:*' OR key GLOB 'encryption:*'
  OR key IN ('loop_guard', 'in_flight', 'set_aside', 'undecryptable', 'sends_unknown')
  OR (key = 'last_bound' AND EXISTS (SELECT 1 FROM chat));
