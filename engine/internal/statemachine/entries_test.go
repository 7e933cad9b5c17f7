package statemachine

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// This file is all that the tests know of schemas, operations and the inside of a version.

// schemaOf returns a schema of whole-number fields.
func schemaOf(names ...string) *schema.Schema {
	var fields []field.Def
	for _, name := range names {
		fields = append(fields, field.Def{Name: name, Kind: score.Number, Type: value.Int})
	}
	return must(schema.New(value.Int, fields))
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func key(id int) sorted.Key { return must(schemaOf().IDKey(value.Of(id))) }

func firstCell(score int) []mutation.Cell {
	return []mutation.Cell{{Value: sorted.Key{N: must(value.Score(value.Int, value.Of(score)))}}}
}

func writeOf(s *schema.Schema, op mutation.Op) *codec.Entry {
	return &codec.Entry{Kind: codec.Write, Change: state.Change{Schema: s, Ops: []mutation.Op{op}}}
}

// put gives an item a score in its writer's first field.
func put(s *schema.Schema, id, score int) *codec.Entry {
	return writeOf(s, mutation.Op{Kind: mutation.Put, ID: key(id), Cells: firstCell(score)})
}

// add raises an item's score in its writer's first field. Its writer saw the score 0.
func add(s *schema.Schema, id, delta int) *codec.Entry {
	entry := writeOf(s, mutation.Op{Kind: mutation.Set, ID: key(id), Cells: firstCell(delta)})
	entry.Adds = []codec.Add{{Delta: value.Of(delta)}}
	entry.Preconditions = []state.Precondition{{From: key(id), Exists: true}}
	return entry
}

// putIfMissing is a put by a writer that found no such item.
func putIfMissing(s *schema.Schema, id, score int) *codec.Entry {
	entry := put(s, id, score)
	entry.Preconditions = []state.Precondition{{From: key(id)}}
	return entry
}

// rebuilt ends a rebuild whose source had no items.
func rebuilt(t *testing.T, s *schema.Schema, job string) *codec.Entry {
	var snapshot bytes.Buffer
	require.NoError(t, codec.WriteSnapshot(t.Context(), &snapshot, state.Empty(s)))
	return &codec.Entry{Kind: codec.Rebuilt, Job: job, Snapshot: snapshot.Bytes()}
}

func scoreOf(v *state.Version, id int, field string) string {
	row, found := v.IDs.Row(key(id))
	if !found {
		return "missing"
	}
	score, _ := must(v.Field(field)).Scores().Score(row)
	return value.OfScore(value.Int, score).String()
}
