-- Triggers run in the writer's own transaction, so no change is committed without its row in the log.

CREATE TRIGGER signature_added AFTER INSERT ON signatures BEGIN
	UPDATE petitions SET signatures = signatures + 1 WHERE id = NEW.petition;
END;

CREATE TRIGGER signature_removed AFTER DELETE ON signatures BEGIN
	UPDATE petitions SET signatures = signatures - 1 WHERE id = OLD.petition;
END;

CREATE TRIGGER petition_added AFTER INSERT ON petitions BEGIN
	INSERT INTO changes (petition) VALUES (NEW.id);
END;

CREATE TRIGGER petition_changed AFTER UPDATE ON petitions BEGIN
	INSERT INTO changes (petition) SELECT OLD.id UNION SELECT NEW.id;
END;

CREATE TRIGGER petition_removed AFTER DELETE ON petitions BEGIN
	INSERT INTO changes (petition) VALUES (OLD.id);
END;

-- The log keeps the newest 10,000 changes. An index that is further behind than that is rebuilt.
CREATE TRIGGER log_trimmed AFTER INSERT ON changes BEGIN
	DELETE FROM changes WHERE revision <= NEW.revision - 10000;
END;
