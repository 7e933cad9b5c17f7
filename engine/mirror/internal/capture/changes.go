package capture

import (
	"context"
	"fmt"
	"iter"
)

// MostIDs bounds a reader's MaxIDs, however large its index.
const MostIDs = 250_000

const (
	// maxBytes bounds the keys that wait in memory, however long each is.
	maxBytes = 32 << 20
	// maxSharedRows is the most shared rows that are worth a query each.
	maxSharedRows = 1000
)

// Changes say which items may have changed.
type Changes struct {
	// All is set if any item may have, and IDs is then empty.
	All bool
	// IDs are as the database writes them as text, or are the raw bytes of a binary column.
	IDs []string
}

// Keys merges the changed rows of some tables in bounded memory. Past a limit it forgets them, and notes
// that anything may have changed. The zero Keys is empty.
type Keys struct {
	all   bool
	keys  map[key]struct{}
	bytes int
}

// A key is the value that a changed row has in its table's ID column.
type key struct {
	table int // an index into the source's tables
	value string
}

// Add adds a row of a table. limit is the reader's MaxIDs.
func (k *Keys) Add(table int, value string, limit int) {
	if k.all {
		return
	}
	if k.keys == nil {
		k.keys = map[key]struct{}{}
	}
	before := len(k.keys)
	k.keys[key{table, value}] = struct{}{}
	if len(k.keys) > before {
		k.bytes += len(value)
	}
	if len(k.keys) > limit || k.bytes > maxBytes {
		k.AddAll()
	}
}

// AddAll notes that anything may have changed.
func (k *Keys) AddAll() { *k = Keys{all: true} }

// All reports whether anything may have changed.
func (k *Keys) All() bool { return k.all }

// Empty reports whether nothing has changed.
func (k *Keys) Empty() bool { return !k.all && len(k.keys) == 0 }

// Merge adds the rows of another set.
func (k *Keys) Merge(other Keys, limit int) {
	if other.all {
		k.AddAll()
	}
	for row := range other.keys {
		k.Add(row.table, row.value, limit)
	}
}

// An ItemsQuery runs the Items query of a table for one of its rows, and yields the ids.
type ItemsQuery func(ctx context.Context, table int, value string) iter.Seq2[string, error]

// Resolve returns the items that the rows stand for.
func (k *Keys) Resolve(ctx context.Context, tables []Table, query ItemsQuery, limit int) (Changes, error) {
	ids := Keys{all: k.all}
	var shared []key
	for row := range k.keys {
		if tables[row.table].Items == "" {
			ids.Add(0, row.value, limit)
		} else {
			shared = append(shared, row)
		}
	}
	if len(shared) > maxSharedRows {
		ids.AddAll()
	}
	for _, row := range shared {
		if ids.all {
			break
		}
		if err := ids.addEach(query(ctx, row.table, row.value), limit); err != nil {
			return Changes{}, fmt.Errorf("the Items query of table %q: %w", tables[row.table].Name, err)
		}
	}

	changes := Changes{All: ids.all}
	for id := range ids.keys {
		changes.IDs = append(changes.IDs, id.value)
	}
	return changes, nil
}

// BadItemsQuery returns the error for an Items query that failed its trial, which is a run for NULL.
func BadItemsQuery(t Table, cause error) error {
	return Setup("the Items query of table %q, which is given one parameter, fails: %w", t.Name, cause)
}

func (k *Keys) addEach(ids iter.Seq2[string, error], limit int) error {
	for id, err := range ids {
		if err != nil {
			return err
		}
		k.Add(0, id, limit)
		if k.all {
			break
		}
	}
	return nil
}
