package postgres

import (
	"context"
	"regexp"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A source implements [capture.Source].
type source struct {
	url       string
	name      string
	fixedSlot string // an administrator's, or ""
	tables    []capture.Table
}

var validSlot = regexp.MustCompile(`^[a-z0-9_]{0,63}$`)

func (s *source) check() error {
	if !validSlot.MatchString(s.fixedSlot) {
		return capture.Setup("the slot's name %q must be up to 63 lower-case letters, digits or underscores", s.fixedSlot)
	}
	return capture.Check(s.name, s.tables)
}

// slotOf returns the name of a reader's slot.
func (s *source) slotOf(readerID string) string {
	if s.fixedSlot != "" {
		return s.fixedSlot
	}
	return s.name + "_" + readerID
}

// withSession runs a function on a connection of its own.
func (s *source) withSession(ctx context.Context, run func(*session) error) error {
	session, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer session.close()
	return run(session)
}

// Release implements [capture.Source].
func (s *source) Release(ctx context.Context, readerID string) error {
	// The id alone finds the slot, which was made under whatever name the source had then.
	return s.withSession(ctx, func(c *session) error { return c.dropSlots(ctx, "_"+regexp.QuoteMeta(readerID)+"$") })
}

// Statements implements [capture.Source].
func (s *source) Statements(ctx context.Context) (statements []string, err error) {
	err = s.withSession(ctx, func(c *session) error {
		tables, err := capture.DescribePGTables(ctx, c.text, s.tables)
		if err != nil {
			return err
		}
		statements = append(identityStatements(tables), createPublication(s.name, tables))
		if s.fixedSlot != "" {
			statements = append(statements, "SELECT pg_create_logical_replication_slot('"+s.fixedSlot+"', 'pgoutput')")
		}
		return nil
	})
	return statements, err
}

// Remove implements [capture.Source]. It leaves a publication or a slot that an administrator made.
func (s *source) Remove(ctx context.Context) error {
	return s.withSession(ctx, func(c *session) error {
		// A reader's id has 16 letters and digits, so this matches no slot of a source with a longer name.
		if err := c.dropSlots(ctx, "^"+s.name+"_[a-z2-7]{16}$"); err != nil {
			return err
		}
		return c.dropOwnPublication(ctx, s.name)
	})
}
