-- The first release stored each petition's total, and kept a log of changes of its own.

DROP TRIGGER IF EXISTS signature_added;
DROP TRIGGER IF EXISTS signature_removed;
DROP TRIGGER IF EXISTS petition_added;
DROP TRIGGER IF EXISTS petition_changed;
DROP TRIGGER IF EXISTS petition_removed;
DROP TABLE IF EXISTS changes;
ALTER TABLE petitions DROP COLUMN signatures;
DELETE FROM signatures WHERE petition NOT IN (SELECT id FROM petitions);
