-- For SQLite and PostgreSQL alike. Times are Unix milliseconds, and days are UTC.

CREATE TABLE nacre_users (
	name  TEXT PRIMARY KEY,
	rate  BIGINT NOT NULL DEFAULT 0, -- chats a minute; 0 is no limit
	quota BIGINT NOT NULL DEFAULT 0  -- tokens a month; 0 is no limit
);

-- A revoked key keeps its row, so that a gateway which has had keys never opens to everyone again.
CREATE TABLE nacre_keys (
	id      TEXT PRIMARY KEY,
	digest  TEXT NOT NULL UNIQUE, -- SHA-256; a key is too random to guess from it
	name    TEXT NOT NULL REFERENCES nacre_users,
	created BIGINT NOT NULL,
	revoked BIGINT
);

-- The chats that are open, or were in the last few minutes.
CREATE TABLE nacre_chats (
	name     TEXT NOT NULL,
	id       TEXT NOT NULL,
	started  BIGINT NOT NULL,
	held     BIGINT NOT NULL, -- tokens of the quota that are set aside for it
	expires  BIGINT NOT NULL, -- when they are free again, should its replica die
	recorded BOOLEAN NOT NULL,
	PRIMARY KEY (name, id)
);

CREATE TABLE nacre_usage (
	name     TEXT NOT NULL,
	day      TEXT NOT NULL,
	model    TEXT NOT NULL,
	requests BIGINT NOT NULL,
	failed   BIGINT NOT NULL,
	input    BIGINT NOT NULL,
	output   BIGINT NOT NULL,
	cached   BIGINT NOT NULL,
	largest  BIGINT NOT NULL, -- the most tokens of one chat
	PRIMARY KEY (name, day, model)
);
