-- Times are seconds since 1970. There are no SQL indexes for lists, because Shortlist makes them all.
-- No total is stored either: one that is counted cannot drift, whoever edits the rows.

CREATE TABLE petitions (
	id         INTEGER PRIMARY KEY,
	title      TEXT NOT NULL,
	summary    TEXT NOT NULL,
	topic      TEXT NOT NULL,
	country    TEXT NOT NULL,
	locale     TEXT NOT NULL,
	status     TEXT NOT NULL CHECK (status IN ('open', 'victory', 'closed')),
	slot       INTEGER NOT NULL DEFAULT 0, -- its place among the featured, from 1
	created    INTEGER NOT NULL
) STRICT;

CREATE TABLE signatures (
	petition INTEGER NOT NULL REFERENCES petitions ON DELETE CASCADE,
	signer   TEXT NOT NULL,
	signed   INTEGER NOT NULL,
	PRIMARY KEY (petition, signer)
) STRICT, WITHOUT ROWID;

CREATE INDEX signatures_by_time ON signatures (petition, signed);
