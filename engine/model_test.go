package engine_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// This file holds the plain model that every query feature is checked against: a map of items,
// filtered by Go functions and ordered by a sort.

// A thing is an item with a field of every kind.
type thing struct {
	N                 int // stands for the id
	Color             string
	Brand             string // folded
	Size              int
	Labels            []string
	Active            bool
	Old               bool // goes with N, as Created does
	Checked           *bool
	Score             int64
	Slot              *int64
	Rating            float64
	Created           time.Time
	Title, Searchable string // the second is the first folded by hand
}

func thingFields() []engine.Field[thing] {
	return []engine.Field[thing]{
		engine.Tag("color", func(t thing) string { return t.Color }),
		engine.Tag("brand", func(t thing) string { return t.Brand }).Fold(),
		engine.Tag("size", func(t thing) int { return t.Size }),
		engine.Tags("labels", func(t thing) []string { return t.Labels }),
		engine.Flag("active", func(t thing) bool { return t.Active }),
		engine.Flag("old", func(t thing) bool { return t.Old }),
		engine.Flag("checked", func(t thing) bool { return *t.Checked }).If(func(t thing) bool { return t.Checked != nil }),
		engine.Number("score", func(t thing) int64 { return t.Score }),
		engine.Number("slot", func(t thing) int64 { return *t.Slot }).If(func(t thing) bool { return t.Slot != nil }),
		engine.Number("rating", func(t thing) float64 { return t.Rating }),
		engine.Time("created", func(t thing) time.Time { return t.Created }),
		engine.Text("title", func(t thing) string { return t.Title }),
	}
}

var (
	colors = []string{"red", "green", "", "blue", "Red", "dark blue", "7", "a,b", "*", "\x00\"", "OR"}
	brands = []string{"acme", " ACME ", "Straße", "STRASSE", "Café", "CAFE\u0301", "  ", "cafe"}
	// foldedBrands says by hand which spellings are one value.
	foldedBrands = []string{"acme", "acme", "strasse", "strasse", "café", "café", "", "cafe"}
	epoch        = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// words are pieces of titles, each beside its searchable form.
var words = [][2]string{
	{"The long ", "the long "}, {"ÉTÉ", "ete"}, {"e\u0301", "e"}, {" ", " "}, {"Straße", "strasse"}, {"東京", "東京"}, {"ｶﾞ", "ガ"}, {"then", "then"}, {"\x00", "\x00"},
}

func (m *maker) title(most int) (title, searchable string) {
	for range m.IntN(most + 1) {
		word := words[min(m.IntN(len(words)), m.IntN(2*len(words)))]
		title, searchable = title+word[0], searchable+word[1]
	}
	return title, searchable
}

func foldedBrand(brand string) string { return foldedBrands[slices.Index(brands, brand)] }

// A maker makes things. Drawing thousands through rapid would be slow, so it draws only their seed
// and the shape of their distribution.
type maker struct {
	*rand.Rand
	span      int // ids stand for numbers below it
	slotShare float64
	scores    int64
}

func drawMaker(t *rapid.T, span int) *maker {
	return &maker{
		Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), span: span,
		slotShare: rapid.SampledFrom([]float64{0, 0.01, 0.5, 0.99}).Draw(t, "slot share"),
		scores:    rapid.SampledFrom([]int64{1, 5, 1000, math.MaxInt64}).Draw(t, "scores"),
	}
}

func newMaker(span int) *maker {
	return &maker{Rand: rand.New(rand.NewPCG(1, 1)), span: span, slotShare: 0.02, scores: 1000}
}

// skewed returns a number below n, with small ones far more often.
func (m *maker) skewed(n int) int { return int(math.Pow(m.Float64(), 4) * float64(n)) }

func (m *maker) label() string { return fmt.Sprint("l", m.skewed(40)) }

func (m *maker) size() int { return m.skewed(300) - 2 }

func (m *maker) score() int64 { return m.Int64N(m.scores) - m.scores/2 }

func (m *maker) rating() float64 { return float64(m.IntN(41)-8) / 8 }

func (m *maker) created(n int) time.Time {
	return epoch.Add(time.Duration(n/2)*time.Minute + time.Duration(m.IntN(2))*time.Microsecond)
}

func (m *maker) thing(n int) thing {
	t := thing{
		N: n, Color: colors[m.skewed(len(colors))], Brand: brands[m.IntN(len(brands))], Size: m.size(),
		Active: m.IntN(10) < 7, Old: n < m.span/5, Score: m.score(), Rating: m.rating(),
	}
	t.Title, t.Searchable = m.title(4)
	for range m.IntN(4) {
		t.Labels = append(t.Labels, m.label())
	}
	if m.IntN(3) == 0 {
		t.Checked = new(m.IntN(2) == 0)
	}
	if m.Float64() < m.slotShare {
		t.Slot = new(m.Int64N(20))
	}
	if m.IntN(50) > 0 || m.slotShare == 0 {
		t.Created = m.created(n)
	}
	return t
}

// things returns count things with random ids, some perhaps repeated.
func (m *maker) things(count int) []thing {
	things := make([]thing, count)
	for i := range things {
		things[i] = m.thing(m.IntN(m.span))
	}
	return things
}

// An idKind maps a thing's number to an id.
type idKind[K engine.ID] struct {
	of      func(n int) K
	compare func(a, b K) int
}

var (
	intIDs    = idKind[int64]{func(n int) int64 { return int64(n) - 3 }, cmp.Compare[int64]}
	uintIDs   = idKind[uint64]{func(n int) uint64 { return uint64(n) * 0x9e3779b97f4a7c15 }, cmp.Compare[uint64]}
	stringIDs = idKind[string]{func(n int) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }, strings.Compare}
	uuidIDs   = idKind[[16]byte]{func(n int) (id [16]byte) {
		id[3] = byte(n % 7) // many share their first half
		binary.BigEndian.PutUint64(id[8:], uintIDs.of(n))
		return id
	}, func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) }}
)

// A model is what a collection should hold.
type model[K engine.ID] struct {
	idKind[K]
	things map[int]thing
}

func newModel[K engine.ID](ids idKind[K]) model[K] { return model[K]{ids, map[int]thing{}} }

func (m model[K]) clone() model[K] { return model[K]{m.idKind, maps.Clone(m.things)} }

func (m model[K]) define(t require.TestingT, db *engine.DB) *engine.Collection[thing, K] {
	c, err := engine.Define(db, "things", func(t thing) K { return m.of(t.N) }, thingFields()...)
	require.NoError(t, err)
	return c
}

func (m model[K]) put(things ...thing) {
	for _, t := range things {
		m.things[t.N] = t
	}
}

func (m model[K]) delete(numbers ...int) {
	for _, n := range numbers {
		delete(m.things, n)
	}
}

func (m model[K]) ids(numbers []int) []K {
	ids := make([]K, len(numbers))
	for i, n := range numbers {
		ids[i] = m.of(n)
	}
	return ids
}

// A match is a thing that passed a filter.
type match[K engine.ID] struct {
	id K
	*thing
}

// matches returns the things that pass a filter, in order.
func (m model[K]) matches(where filter, by order) []match[K] {
	var found []match[K]
	for n := range m.things {
		if t := m.things[n]; where.passes(&t) {
			found = append(found, match[K]{m.of(n), &t})
		}
	}
	slices.SortFunc(found, func(a, b match[K]) int {
		if c := by.compare(a.thing, b.thing); c != 0 {
			return c
		}
		return directed(m.compare(a.id, b.id), by.descending)
	})
	return found
}

func idsOf[K engine.ID](matches []match[K]) []K {
	ids := make([]K, len(matches))
	for i, m := range matches {
		ids[i] = m.id
	}
	return ids
}

func directed(comparison int, descending bool) int {
	if descending {
		return -comparison
	}
	return comparison
}

func window[T any](all []T, offset, limit int) []T {
	all = all[min(offset, len(all)):]
	return all[:min(limit, len(all))]
}
