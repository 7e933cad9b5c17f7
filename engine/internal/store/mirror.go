package store

import (
	"errors"
	"maps"
	"slices"
	"time"
)

// A Mirror keeps a collection's items, or one of its feeds, in step with an outside database.
type Mirror interface {
	// Report is called with no lock held.
	Report() MirrorReport
}

// A MirrorReport is a mirror's state at one moment.
type MirrorReport struct {
	Feed               string
	Following, Loading bool
	Lag                time.Duration
	LastError          error
	LastErrorAt        time.Time
	LeftOut            []error
}

// AddMirror registers the mirror of a feed, or of the items if feed is "". Each can have only one.
func (c *Collection) AddMirror(feed string, m Mirror) error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if err := c.writable(); err != nil {
		return err
	}
	if c.mirrors[feed] != nil {
		return errors.New("it already has a mirror; close that one first")
	}
	if c.mirrors == nil {
		c.mirrors = map[string]Mirror{}
	}
	c.mirrors[feed] = m
	return nil
}

// RemoveMirror undoes AddMirror.
func (c *Collection) RemoveMirror(feed string) {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	delete(c.mirrors, feed)
}

// sortedMirrors returns the mirrors in order of feed. The caller holds db.mu.
func (c *Collection) sortedMirrors() []Mirror {
	var mirrors []Mirror
	for _, feed := range slices.Sorted(maps.Keys(c.mirrors)) {
		mirrors = append(mirrors, c.mirrors[feed])
	}
	return mirrors
}
