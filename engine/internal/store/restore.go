package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/persist"
)

// restore reads all that the file holds.
func (db *DB) restore() error {
	note, err := db.file.Note()
	switch {
	case err != nil:
		return err
	case note != nil && db.shared != nil:
		if err := db.restorePlace(note); err != nil {
			return err
		}
	case note != nil && !db.options.ReadOnly:
		return errors.New("it is a replica's file, and a write to it would reach no other server; open it as a replica or read-only, or open a backup of it")
	}
	for _, name := range db.file.Collections() {
		if strings.HasPrefix(name, schema.Reserved) {
			continue
		}
		if err := db.add(name).restore(); err != nil {
			return fmt.Errorf("collection %q: %w", name, err)
		}
	}
	return nil
}

// restore reads the collection from the file.
func (c *Collection) restore() (err error) {
	file := c.db.file
	snapshot, err := file.ReadSnapshot(c.name)
	if err != nil {
		return err
	}
	if len(snapshot) > 0 {
		if c.head, err = codec.ReadSnapshot(c.db.life, snapshot); err != nil {
			return damaged("snapshot", err)
		}
	}
	replay := codec.NewReplay(c.head)
	if err := file.ReadLog(c.name, func(record []byte) error { return damaged("log", replay.Add(record)) }); err != nil {
		return err
	}
	if c.head, err = replay.Version(); err != nil {
		return damaged("log", err)
	}
	c.mark, c.logWeight = file.Mark(c.name), replay.Weight
	c.publish(c.head)
	return nil
}

func damaged(part string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: in the %s: %s", persist.ErrCorrupt, part, cause.Error())
}
