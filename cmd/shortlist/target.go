package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// A target is the database, and the collection in it, that a command works on.
type target struct {
	path, collection string
}

func (t *target) addDBFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&t.path, "db", "", "the database `FILE` (required)")
	_ = cmd.MarkFlagRequired("db") // fails only for a flag that does not exist
}

func (t *target) addFlags(cmd *cobra.Command) {
	t.addDBFlag(cmd)
	cmd.Flags().StringVar(&t.collection, "collection", "", "the collection's `NAME`, if the database has several")
}

// withDB opens the database, runs use on it, and closes it.
func (t *target) withDB(use func(*engine.DB) error, options ...engine.Option) error {
	db, err := engine.Open(t.path, options...)
	if errors.Is(err, engine.ErrLocked) {
		return fmt.Errorf("%w; while a server has it open, use a backup that the server wrote", err)
	}
	if err != nil {
		return err
	}
	err = use(db)
	return errors.Join(err, db.Close())
}

// withCollection is like withDB, but the file and the collection must exist. It passes use the
// name of the collection.
func (t *target) withCollection(use func(db *engine.DB, collection string) error, options ...engine.Option) error {
	if _, err := os.Stat(t.path); err != nil {
		return err // Open would create it
	}
	return t.withDB(func(db *engine.DB) error {
		name, err := t.collectionName(db)
		if err != nil {
			return err
		}
		if _, err := db.View(name); err != nil {
			return err
		}
		return use(db, name)
	}, options...)
}

// withMeasures is like withCollection, but it passes use the collection's measures.
func (t *target) withMeasures(use func(*measure.Store[string]) error, options ...engine.Option) error {
	return t.withCollection(func(db *engine.DB, collection string) error {
		store, err := measure.Named(db, collection)
		if err != nil {
			return err
		}
		return use(store)
	}, options...)
}

// statsOf describes a collection that exists.
func statsOf(db *engine.DB, collection string) engine.CollectionStats {
	all := db.Stats().Collections
	return all[slices.IndexFunc(all, func(c engine.CollectionStats) bool { return c.Name == collection })]
}

// collectionName returns the collection that --collection names, or else the database's only one.
func (t *target) collectionName(db *engine.DB) (string, error) {
	names := db.Collections()
	switch {
	case t.collection != "":
		return t.collection, nil
	case len(names) == 1:
		return names[0], nil
	case len(names) == 0:
		return "", fmt.Errorf("%s has no collections", t.path)
	default:
		return "", fmt.Errorf("%s has the collections %q; choose one with --collection", t.path, names)
	}
}
