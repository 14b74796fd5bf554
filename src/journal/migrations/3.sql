-- Version 3 records who may hear each conversation, and the guests that it has served.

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
