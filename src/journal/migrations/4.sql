-- Version 4 counts tokens.

-- One row for each event of DSH's logs that has used tokens for a chat, so that reading it again adds nothing.
CREATE TABLE usage (
  session_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  chat INTEGER NOT NULL,
  time INTEGER NOT NULL,
  tokens INTEGER NOT NULL,
  PRIMARY KEY (session_id, seq, time)
) WITHOUT ROWID;
CREATE INDEX usage_time ON usage (time);
