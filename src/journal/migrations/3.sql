-- Version 3 records who may hear each conversation, the guests that it has served, and its work.

-- `facts` is JSON: see `Conversation`.
ALTER TABLE conversation ADD COLUMN facts TEXT NOT NULL DEFAULT '{}';

-- For each conversation, the last asker among those with the lowest rights. `asker` is JSON: see `Asker`.
CREATE TABLE guest (session_id TEXT PRIMARY KEY, asker TEXT NOT NULL) WITHOUT ROWID;

-- Only the main room has a conversation that is not pinned. We made every other one, unless a private room resumed it.
-- Version 2 did not note a conversation's first event, so the time at which its chat took it stands in.
UPDATE conversation SET facts = json_object(
    'audience', json_object(
      'private', json(iif(private, 'true', 'false')),
      'encrypted', json(iif(known.encrypted, 'true', 'false')),
      'lent', json(iif(known.chosen, 'true', 'false')),
      'oldest', json_object('event_id', NULL, 'time', used)),
    'made', json(iif((known.session_id IS conversation.session_id AND known.made) OR NOT (private OR known.chosen), 'true', 'false')))
  FROM (SELECT id, session_id, room.facts ->> 'encryption' IS NOT NULL AS encrypted, state ->> 'made' IS 1 AS made,
      session_id IS NOT NULL AND state ->> 'pinned' IS NOT 1 AS chosen
    FROM chat JOIN room ON room.key = chat.room) AS known
  WHERE known.id = conversation.chat;
UPDATE conversation SET facts = json_object('audience', json_object('private', json(iif(private, 'true', 'false'))))
  WHERE facts = '{}';
ALTER TABLE conversation DROP COLUMN private;

INSERT OR REPLACE INTO guest
  SELECT session_id, work.value -> 'asker' FROM chat, json_each(state, '$.work') AS work
  WHERE session_id IS NOT NULL AND work.value ->> '$.asker.rights' != 'full'
  ORDER BY work.value ->> '$.asker.rights', work.key;

UPDATE reply_due SET due = json_remove(due, '$.private');

-- What each conversation's turns have started. `pieces` is a JSON list: see `Work`.
CREATE TABLE work (session_id TEXT PRIMARY KEY, pieces TEXT NOT NULL) WITHOUT ROWID;

-- The conversations in which a chat has work. It has looked at their turns up to the time `until`.
CREATE TABLE watch (
  chat INTEGER NOT NULL,
  session_id TEXT NOT NULL,
  until INTEGER NOT NULL,
  PRIMARY KEY (chat, session_id)
) WITHOUT ROWID;

INSERT INTO work SELECT session_id, state -> 'work' FROM chat
  WHERE session_id IS NOT NULL AND json_array_length(state, '$.work') > 0;
INSERT INTO watch SELECT id, session_id, unixepoch() * 1000 FROM chat JOIN work USING (session_id);
UPDATE chat SET state = json_remove(state, '$.work', '$.made');
