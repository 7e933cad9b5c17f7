-- Times are seconds since 1970. There are no SQL indexes for lists, because Shortlist makes them all.

CREATE TABLE petitions (
	id         INTEGER PRIMARY KEY,
	title      TEXT NOT NULL,
	summary    TEXT NOT NULL,
	topic      TEXT NOT NULL,
	country    TEXT NOT NULL,
	locale     TEXT NOT NULL,
	status     TEXT NOT NULL CHECK (status IN ('open', 'victory', 'closed')),
	slot       INTEGER NOT NULL DEFAULT 0, -- its place among the featured, from 1
	created    INTEGER NOT NULL,
	signatures INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE signatures (
	petition INTEGER NOT NULL REFERENCES petitions ON DELETE CASCADE,
	signer   TEXT NOT NULL,
	signed   INTEGER NOT NULL,
	PRIMARY KEY (petition, signer)
) STRICT, WITHOUT ROWID;

CREATE INDEX signatures_by_time ON signatures (petition, signed);

-- The change log, which the index applies to stay up to date. The random token tells a change from
-- one with the same revision in another database, or in a copy of this one that has diverged.
CREATE TABLE changes (
	revision INTEGER PRIMARY KEY AUTOINCREMENT,
	token    INTEGER NOT NULL DEFAULT (random()),
	petition INTEGER NOT NULL
) STRICT;

INSERT INTO changes (petition) VALUES (0); -- so that there is always a newest change
