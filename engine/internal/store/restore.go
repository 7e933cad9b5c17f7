package store

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/persist"
)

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
