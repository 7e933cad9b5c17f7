package kinds_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/collated"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
	"github.com/shortlist/shortlist/engine/internal/field/point"
	"github.com/shortlist/shortlist/engine/internal/field/words"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// The tests in this file are the contract of a kind. They run on every kind in the table, so a new one is
// covered as soon as it is listed.

func eachKind(t *testing.T, test func(t *testing.T, kind *field.Kind)) {
	for _, kind := range kinds.All {
		if kind.Counter || kind.Derived {
			continue // Events are no values. A model of their own tests them, in package engine.
		}
		t.Run(kind.Name, func(t *testing.T) { test(t, kind) })
	}
}

// These numbers are in users' files and cursors. Add a line for a new kind, and never change one.
func TestStoredIDsNeverChange(t *testing.T) {
	names := map[uint8]string{}
	for _, kind := range kinds.All {
		names[kind.ID] = kind.Name
		assert.Same(t, kind, kinds.ByID(kind.ID))
	}
	assert.Equal(t, map[uint8]string{
		1: "tag", 2: "tags", 3: "flag", 4: "number", 5: "time", 6: "text", 7: "dynamic", 8: "counter", 9: "window", 10: "decay",
		11: "words", 12: "point", 13: "tag", 14: "text", 15: "text", 16: "words", 17: "text",
	}, names)
}

func TestAKindThatIsNotInTheTableCannotBeDefined(t *testing.T) {
	forgotten := *kinds.All[0]
	_, err := schema.New(value.Int, []field.Def{{Name: "f", Kind: &forgotten, Type: value.Int}})
	require.ErrorContains(t, err, "unknown kind")
}

// A subject is one field of some kind and type, and a source of values for it.
type subject struct {
	*rand.Rand
	schema *schema.Schema
	def    field.Def
	// name is the one that queries use. Under a prefix it is a name that the data gives.
	name   string
	values int // how many different ones there are
}

func drawSubject(t *rapid.T, kind *field.Kind) subject {
	def := field.Def{Name: "f", Kind: kind, Type: rapid.SampledFrom(kind.Types).Draw(t, "type")}
	if kind.Unwrap() == words.Kind {
		def.Params = words.Params("en")
	}
	if kind == collated.Tag || kind.Unwrap() == collated.Text {
		def.Params = collated.Params("sv")
	}
	s := subject{
		Rand:   rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		schema: fixture.Schema(t, def),
		def:    def,
		name:   "f",
		values: rapid.SampledFrom([]int{2, 30, 1000}).Draw(t, "values"),
	}
	if kind.Prefix {
		s.name = "f1"
	}
	return s
}

func (s subject) value() value.Value {
	n := s.IntN(s.values)
	if s.def.Kind.Located {
		place, _ := point.ValueOf(expr.LatLng{Lat: float64(n%180) - 90, Lng: float64(n) / 7}) // It is in range.
		return place
	}
	switch s.def.Type {
	case value.Int:
		return value.Of(n - 1)
	case value.Uint:
		return value.Of(uint64(math.MaxUint64) - uint64(n))
	case value.Float:
		return value.Of(float64(n)/4 - 1)
	case value.Time:
		return value.Of(time.Unix(int64(n), 0))
	case value.String:
		return value.Of(fmt.Sprint("a long word ", n, strings.Repeat(" word", n%7)))
	case value.UUID:
		return value.Of([16]byte{15: byte(n)})
	case value.Bool:
	}
	return value.Of(n%2 == 0)
}

// puts returns operations on some of 600 ids. Items have no value, one, or several if the kind allows.
func (s subject) puts(t *rapid.T) []mutation.Op {
	most := 1
	if s.def.Kind.MultiValued {
		most = rapid.IntRange(1, 3).Draw(t, "most values")
	}
	ops := make([]mutation.Op, rapid.SampledFrom([]int{1, 20, 900}).Draw(t, "puts"))
	for i := range ops {
		var cells []fixture.Cell
		for range min(s.IntN(5), most) {
			cells = append(cells, fixture.Cell{Field: s.name, Value: s.value()})
		}
		ops[i] = fixture.Put(t, s.schema, s.IntN(600), cells...)
	}
	return ops
}

// edited returns a version that has been built, and then had items replaced and deleted.
func (s subject) edited(t *rapid.T) (*state.Version, field.Field) {
	v := fixture.Build(t, s.schema, s.puts(t)...)
	v = fixture.Apply(t, v, append(s.puts(t), fixture.Delete(s.IntN(600)))...)
	v = fixture.Apply(t, v, fixture.Put(t, s.schema, -1, fixture.Cell{Field: s.name, Value: s.value()}))
	f, err := v.Field(s.name)
	require.NoError(t, err)
	return v, f
}

func snapshot(t require.TestingT, v *state.Version) []byte {
	var written bytes.Buffer
	require.NoError(t, codec.WriteSnapshot(context.Background(), &written, v))
	return written.Bytes()
}

func TestTraitsAgreeWithInterfaces(t *testing.T) {
	eachKind(t, func(t *testing.T, kind *field.Kind) {
		rapid.Check(t, func(t *rapid.T) {
			v, f := drawSubject(t, kind).edited(t)
			_, isGroup := v.Fields[0].Index.(field.Group)
			_, isSortable := f.Plain().(field.Sortable)
			_, isLocator := f.Plain().(field.Locator)
			require.Equal(t, kind.Located, isLocator)
			require.Equal(t, kind.Prefix, isGroup)
			require.Equal(t, kind.Prefix, kind.Member != nil)
			require.Equal(t, kind.Scored, f.Scores() != nil)
			require.Equal(t, kind.Tagged, f.Tags() != nil)
			require.True(t, isSortable || !kind.Sortable)
			require.True(t, kind.Tagged || !kind.Followable)
			if kind.Tagged && !kind.MultiValued {
				require.NotNil(t, f.Tags().Column(), "caps read the column")
			}
			require.Positive(t, v.Fields[0].Index.Bytes())
		})
	})
}

// A rebuild, a run of transactions and a restore are three ways to the same content.
func TestBuildingEditingAndReadingAgree(t *testing.T) {
	eachKind(t, func(t *testing.T, kind *field.Kind) {
		rapid.Check(t, func(t *rapid.T) {
			s := drawSubject(t, kind)
			first, second := s.puts(t), s.puts(t)
			built := fixture.Build(t, s.schema, slices.Concat(first, second)...)
			edited := fixture.Apply(t, fixture.Apply(t, state.Empty(s.schema), first...), second...)
			restored, err := codec.ReadSnapshot(t.Context(), snapshot(t, edited))
			require.NoError(t, err)

			want := fixture.Values(t, built, s.name)
			require.Equal(t, want, fixture.Values(t, edited, s.name))
			require.Equal(t, want, fixture.Values(t, restored, s.name))
			require.Equal(t, snapshot(t, built), snapshot(t, edited))
			require.Equal(t, snapshot(t, built), snapshot(t, restored))
		})
	})
}

func TestAnEditLeavesTheEarlierVersionAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, kind *field.Kind) {
		rapid.Check(t, func(t *rapid.T) {
			s := drawSubject(t, kind)
			v, _ := s.edited(t)
			bytesBefore, valuesBefore := snapshot(t, v), fixture.Values(t, v, s.name)

			emptied := fixture.Apply(t, v, s.puts(t)...)
			var deletes []mutation.Op
			for id := -1; id < 600; id++ {
				deletes = append(deletes, fixture.Delete(id))
			}
			emptied = fixture.Apply(t, emptied, deletes...)
			f, err := emptied.Field(s.name)
			require.NoError(t, err)
			require.Zero(t, f.Members().Len()+f.DistinctValues())

			require.Equal(t, bytesBefore, snapshot(t, v))
			require.Equal(t, valuesBefore, fixture.Values(t, v, s.name))
		})
	})
}

// Each value that a field shows finds its item again, by every way in which a planner reads a condition.
func TestAnItemIsFoundByItsOwnValue(t *testing.T) {
	eachKind(t, func(t *testing.T, kind *field.Kind) {
		rapid.Check(t, func(t *rapid.T) {
			s := drawSubject(t, kind)
			v, f := s.edited(t)
			own := fixture.Values(t, v, s.name)["-1"][0]
			filter := expr.Compare(s.name, value.Equal, []value.Value{value.Of(own)})
			matches := func(text string) bool { return text == own }
			if kind.Searchable {
				filter = expr.Contains(s.name, value.Of(own))
				matches = func(text string) bool { return strings.Contains(text, own) }
			}

			if kind.Ranked {
				filter = expr.Match(expr.Search{Text: strconv.Quote(own)})
			}

			all := v.Live.AppendRows(nil)
			var want, members []uint32
			f.EachValue(fixture.Env(v), all, func(row uint32, text string) {
				members = append(members, row)
				if matches(text) {
					want = append(want, row)
				}
			})
			want = index.Of(want).AppendRows(nil)
			require.Equal(t, index.Of(members).AppendRows(nil), f.Members().AppendRows(nil))

			fresh := func() *match.Node {
				compiler := compile.Compiler{Env: fixture.Env(v), Version: v}
				n := compiler.Filter(filter)
				require.NoError(t, compiler.Env.Err())
				return n
			}
			require.ElementsMatch(t, want, fresh().List().List)
			require.Equal(t, want, fresh().MaterializeBitmap().AppendRows(nil))
			require.Equal(t, want, fresh().Filter(make([]uint32, len(all)), all, true))
			require.Len(t, fresh().Filter(all, all, false), len(all)-len(want))
		})
	})
}

// Abbreviations never contradict the values that they stand for.
func TestSortKeysAreConsistent(t *testing.T) {
	eachKind(t, func(t *testing.T, kind *field.Kind) {
		if !kind.Sortable {
			return
		}
		rapid.Check(t, func(t *rapid.T) {
			v, f := drawSubject(t, kind).edited(t)
			env := fixture.Env(v)
			key := f.Plain().(field.Sortable).SortKey()
			key.Descending = rapid.Bool().Draw(t, "descending")
			o := order.Ordering{Keys: []order.Key{key}, IDs: &v.IDs}
			rows := slices.SortedFunc(slices.Values(v.Live.AppendRows(nil)), o.Compare)

			abbreviations := o.Abbreviations(env, rows)
			require.True(t, slices.IsSorted(abbreviations))
			for i, row := range rows {
				own := key.Value(row)
				require.Equal(t, f.Members().Contains(row), !own.Missing)
				require.Equal(t, abbreviations[i], key.Abbreviation(row, key.Descending))
				if key.Stable() {
					require.Equal(t, abbreviations[i], order.Abbreviate(own.N, !own.Missing, key.Descending))
				}
				if key.Exact() && i > 0 && abbreviations[i] == abbreviations[i-1] && !own.Missing {
					require.Equal(t, own, key.Value(rows[i-1]))
				}
			}
		})
	})
}
