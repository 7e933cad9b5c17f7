// Package workload generates the seeded data and queries that the benchmarks share.
//
// The data depends on the order of the random draws. Keep that order, or results can no longer be
// compared with earlier ones.
package workload

import (
	"crypto/sha256"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// A Petition is an item of the list workload. In each tag, value 0 is the commonest.
type Petition struct {
	ID               int64
	Locale, Country  int
	Campaign         int // or NoCampaign
	Active, Archived bool
	Weekly           int
	Created          time.Time
}

// NoCampaign is the campaign of 70% of petitions.
const NoCampaign = -1

// A PetitionMaker generates random petitions for a collection of a given size.
type PetitionMaker struct {
	items                             int
	random                            *rand.Rand
	locale, country, campaign, weekly *rand.Zipf
}

// NewPetitionMaker returns a maker whose petitions depend only on its arguments.
func NewPetitionMaker(items int, seed uint64) *PetitionMaker {
	random := rand.New(rand.NewPCG(seed, 1))
	return &PetitionMaker{
		items:    items,
		random:   random,
		locale:   rand.NewZipf(random, 1.2, 1, 11),
		country:  rand.NewZipf(random, 1.2, 1, 59),
		campaign: rand.NewZipf(random, 1.1, 1, 1999),
		weekly:   rand.NewZipf(random, 1.3, 1, 999_999),
	}
}

// Make generates a petition with the given id, which is 1 or more. Its creation time rises with the id.
func (m *PetitionMaker) Make(id int64) Petition {
	p := Petition{
		ID:       id,
		Locale:   int(m.locale.Uint64()),
		Country:  int(m.country.Uint64()),
		Campaign: NoCampaign,
		Active:   m.random.Float64() < 0.7,
		Archived: id <= int64(m.items/5),
		Weekly:   int(m.weekly.Uint64()),
		Created:  time.Unix(1_500_000_000+20*id+m.random.Int64N(20), 0).UTC(),
	}
	hasCampaign := m.random.Float64() < 0.3
	if hasCampaign {
		p.Campaign = int(m.campaign.Uint64())
	}
	return p
}

// PetitionSource yields the list workload's items, with ids from 1 to n.
func PetitionSource(n int) iter.Seq2[Petition, error] {
	return func(yield func(Petition, error) bool) {
		maker := NewPetitionMaker(n, 1)
		for id := int64(1); id <= int64(n); id++ {
			if !yield(maker.Make(id), nil) {
				return
			}
		}
	}
}

// Petitions returns what PetitionSource yields.
func Petitions(n int) []Petition {
	petitions := make([]Petition, 0, n)
	for p := range PetitionSource(n) {
		petitions = append(petitions, p)
	}
	return petitions
}

// PetitionFields returns the list workload's fields.
func PetitionFields() []engine.Field[Petition] {
	return []engine.Field[Petition]{
		engine.Tag("locale", func(p Petition) int { return p.Locale }),
		engine.Tag("country", func(p Petition) int { return p.Country }),
		engine.Tag("campaign", func(p Petition) int { return p.Campaign }).If(func(p Petition) bool { return p.Campaign != NoCampaign }),
		engine.Flag("active", func(p Petition) bool { return p.Active }),
		engine.Flag("archived", func(p Petition) bool { return p.Archived }),
		engine.Number("weekly", func(p Petition) int { return p.Weekly }),
		engine.Time("created", func(p Petition) time.Time { return p.Created }),
	}
}

// DefinePetitions defines the list workload's collection.
func DefinePetitions(db *engine.DB) (*engine.Collection[Petition, int64], error) {
	return engine.Define(db, "petitions", func(p Petition) int64 { return p.ID }, PetitionFields()...)
}

// A Tag is the condition that a field has a value.
type Tag struct {
	Field string
	Value int
}

// SetName returns the name of the tag's set in Redis, such as "locale:0".
func (t Tag) SetName() string { return t.Field + ":" + strconv.Itoa(t.Value) }

// A Shape is a list query in a form that every system can translate. It asks for PageSize ids,
// highest score first, and for the exact total.
type Shape struct {
	Name   string
	Flags  []string // the flags that must be true
	Tags   []Tag    // the tags that must match
	Score  string   // the field to sort by
	Offset int
}

// PageSize is how many ids each shape asks for.
const PageSize = 20

// Shapes returns the six list queries for a collection of n petitions.
func Shapes(n int) []Shape {
	active := []string{"active"}
	return []Shape{
		{"broad", active, []Tag{{"locale", 0}}, "weekly", 0},
		{"mid", active, []Tag{{"locale", 2}, {"country", 1}}, "weekly", 0},
		{"four-sets", active, []Tag{{"locale", 1}, {"country", 1}, {"campaign", 0}}, "weekly", 0},
		{"rare", active, []Tag{{"campaign", 900}}, "weekly", 0},
		{"deep", active, []Tag{{"locale", 0}}, "weekly", n / 10},
		{"far-end", []string{"active", "archived"}, nil, "created", 0},
	}
}

// Mixed returns n queries that cycle through the first four shapes, with uniformly random tag values.
func Mixed(n int) []Shape {
	random := rand.New(rand.NewPCG(6, 6))
	cardinality := map[string]int{"locale": 12, "country": 60, "campaign": 2000}
	mixed := make([]Shape, n)
	for i := range mixed {
		mixed[i] = Shapes(0)[i%4]
		for j, tag := range mixed[i].Tags {
			mixed[i].Tags[j].Value = random.IntN(cardinality[tag.Field])
		}
	}
	return mixed
}

// Query returns the shape as a Shortlist query.
func (s Shape) Query() engine.Query {
	var conditions []engine.Filter
	for _, flag := range s.Flags {
		conditions = append(conditions, engine.Is(flag, true))
	}
	for _, tag := range s.Tags {
		conditions = append(conditions, engine.Is(tag.Field, tag.Value))
	}
	return engine.Query{Where: engine.And(conditions...), Order: engine.Desc(s.Score), Offset: s.Offset, Limit: PageSize}
}

// RandomUUID returns 16 bytes that look random, and are always the same for one id.
func RandomUUID(id int64) [16]byte {
	hash := sha256.Sum256(strconv.AppendInt(nil, id, 10))
	return [16]byte(hash[:16])
}

// A NamedQuery is a query that only Shortlist runs.
type NamedQuery struct {
	Name  string
	Query engine.Query
}

// HardPages returns the broad shape for a collection of n petitions, and then the pages that are hardest
// beside it: a deep one, one whose matches lie at the far end of the order, and one under a range that
// holds the middle half of another score.
func HardPages(n int) []NamedQuery {
	shapes := Shapes(n)
	maker := NewPetitionMaker(n, 1)
	from := maker.Make(int64(n / 4)).Created
	to := maker.Make(int64(n - n/4)).Created
	wide := shapes[0].Query()
	wide.Where = engine.And(wide.Where, engine.AtLeast("created", from), engine.Below("created", to))
	return []NamedQuery{
		{"broad", shapes[0].Query()},
		{"deep", shapes[4].Query()},
		{"far-end", shapes[5].Query()},
		{"wide-range", wide},
	}
}
