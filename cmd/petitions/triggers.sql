-- SQLite enforces foreign keys only on connections that ask it to, and its own shell does not. These keep a
-- petition's signatures from being left for the next petition that is given its id.

CREATE TRIGGER petition_deleted AFTER DELETE ON petitions BEGIN
	DELETE FROM signatures WHERE petition = OLD.id;
END;

CREATE TRIGGER petition_renumbered AFTER UPDATE OF id ON petitions BEGIN
	UPDATE signatures SET petition = NEW.id WHERE petition = OLD.id;
END;
