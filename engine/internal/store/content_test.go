package store

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// This file is all that the tests know of schemas, operations and the inside of a version.

// scores is a collection's content: each item's score, by id.
type scores map[int]int

var (
	scoreField = field.Def{Name: "score", Kind: score.Number, Type: value.Int}
	extraField = field.Def{Name: "extra", Kind: score.Number, Type: value.Int}
	namesField = field.Def{Name: "q.", Kind: dynamic.Kind, Type: value.Int}

	plainSchema = schemaWith()
	friends     = link.ID{Kind: link.Follows, Name: "friends"}
)

// schemaWith returns a schema with the field "score" and then others.
func schemaWith(others ...field.Def) *schema.Schema {
	return must(schema.New(value.Int, append([]field.Def{scoreField}, others...)))
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// define defines the collection "items".
func define(t *testing.T, db *DB, others ...field.Def) *Collection {
	t.Helper()
	c, err := db.Define("items", schemaWith(others...), func(*state.Version) error { return nil })
	require.NoError(t, err)
	return c
}

func key(id int) sorted.Key { return must(plainSchema.IDKey(value.Of(id))) }

// number decodes an id or a score.
func number(k sorted.Key) int { return must(strconv.Atoi(value.OfID(value.Int, k).String())) }

func putOp(id, score int) mutation.Op {
	op := mutation.Op{Kind: mutation.Put, ID: key(id)}
	if err := plainSchema.AppendValue(&op, 0, value.Of(score)); err != nil {
		panic(err)
	}
	return op
}

func deleteOp(id int) mutation.Op { return mutation.Op{Kind: mutation.Delete, ID: key(id)} }

// tooManyNamesOps returns Puts that together pass the limit on the names of namesField.
func tooManyNamesOps() []mutation.Op {
	s := schemaWith(namesField)
	ops := make([]mutation.Op, dynamic.MaxNames+1)
	for i := range ops {
		ops[i] = putOp(i, 0)
		if err := s.AppendNamed(&ops[i], 1, strconv.Itoa(i), value.Of(1)); err != nil {
			panic(err)
		}
	}
	return ops
}

func addTo(tx *Tx, id, delta int) error { return tx.Add(key(id), "score", value.Of(delta), false) }

func followOp(kind link.OpKind, reader, author int) link.Op {
	return link.Op{Kind: kind, Of: friends, From: key(reader), To: []sorted.Key{key(author)}}
}

// graphOf returns a graph in which one reader follows some authors.
func graphOf(reader int, authors ...int) (link.Graph, error) {
	var b link.GraphBuilder
	for _, author := range authors {
		if err := b.Add(key(reader), key(author)); err != nil {
			return link.Graph{}, err
		}
	}
	return b.Build(), nil
}

func followedBy(v *state.Version, reader int) []int {
	var authors []int
	for _, author := range v.LinksOf(friends).Targets(key(reader)) {
		authors = append(authors, number(author))
	}
	return authors
}

// buildOf returns a Build of some content. It first calls meanwhile, unless that is nil.
func buildOf(content scores, meanwhile func()) Build {
	return func(ctx context.Context, b *state.Builder) (*state.Version, error) {
		if meanwhile != nil {
			meanwhile()
		}
		for id, score := range content {
			if err := b.Add(putOp(id, score)); err != nil {
				return nil, err
			}
		}
		return b.Build(ctx)
	}
}

func scoresOf(v *state.Version) scores {
	content := scores{}
	field := must(v.Field("score"))
	for _, row := range v.Live.AppendRows(nil) {
		score, _ := field.Scores().Score(row)
		content[number(v.IDs.Key(row))] = number(sorted.Key{N: score})
	}
	return content
}

func freeRows(v *state.Version) int { return v.IDs.Rows() - v.IDs.Len() }
