package store

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// local is the backend of a database that one process owns. It orders writes by Collection.headLock, so
// a transaction never conflicts, and the draft that it edits becomes the next version.
type local struct {
	db *DB
	// rebuilds are those under way, in the order in which they began. It is guarded by db.mu.
	rebuilds []*localRebuild
}

func (l *local) drop(c *Collection) error {
	err := c.exclusively(func() error {
		if err := l.db.storage.remove(c); err != nil {
			return err
		}
		l.db.mu.Lock()
		defer l.db.mu.Unlock()
		c.unregister(saveNothing)
		return nil
	})
	if err != nil {
		return err
	}
	l.db.storage.sweep()
	return nil
}

func (*local) shared() bool { return false }

// checkFolds allows any definition. No other server uses the links, so they can be folded anew.
func (*local) checkFolds(*state.Version, *schema.Schema, map[string]string) error { return nil }

func (l *local) resume(*fileStorage, []byte) error {
	if l.db.options.ReadOnly {
		return nil
	}
	return errors.New("it is a replica's file, and a write to it would reach no other server; open it as a replica or read-only, or open a backup of it")
}

func (*local) close() error { return nil }
