package store

import (
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/persist"
)

// restore reads all that the file holds into a database that is not yet in use.
func (s *fileStorage) restore() error {
	note, err := s.file.Note()
	if err != nil {
		return err
	}
	if note != nil {
		if err := s.db.backend.resume(s, note); err != nil {
			return err
		}
	}
	for _, name := range s.file.Collections() {
		if strings.HasPrefix(name, schema.Reserved) {
			continue // It is the journal of a replica's job.
		}
		if err := s.restoreCollection(name); err != nil {
			return fmt.Errorf("collection %q: %w", name, err)
		}
	}
	return nil
}

func (s *fileStorage) restoreCollection(name string) error {
	snapshot, err := s.file.ReadSnapshot(name)
	if err != nil {
		return err
	}
	replay, err := codec.NewReplay(s.db.life, snapshot)
	if err != nil {
		return corrupt("snapshot", err)
	}
	err = s.file.ReadLog(name, func(record []byte) error {
		if err := replay.Add(record); err != nil {
			return corrupt("log", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	v, err := replay.Version()
	if err != nil {
		return corrupt("log", err)
	}
	mark := s.file.Mark(name)

	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	c := s.db.register(name)
	c.checkpointer.replaced(mark, replay.Weight)
	c.checkpointer.outdated = replay.Outdated()
	c.install(update{cause: CauseRestore, version: v})
	return nil
}

// corrupt returns the ErrCorrupt for a section of the file that cannot be decoded. It does not wrap the
// cause, which could be mistaken for an error in a query or a definition.
func corrupt(section string, cause error) error {
	return fmt.Errorf("%w: in the %s: %s", persist.ErrCorrupt, section, cause.Error())
}
