package mirror

import (
	"context"
	"fmt"
	"iter"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A target is what a mirror keeps in step: a collection's items, or a feed's follows. It hides their Go
// types, so its ids are text.
type target interface {
	// built reports whether the content fits the definition, so that it needs no load.
	built() bool
	// size returns how many ids there are.
	size() int
	// anyID returns some id at random, or zeroID if there is none.
	anyID() string
	// zeroID returns the zero value of the ids' type.
	zeroID() string
	// parseID returns the text by which the target knows an id that a source gave.
	parseID(raw string) (string, error)

	// load replaces the content with All.
	load(ctx context.Context, leaveOut func(*engine.ItemError)) error
	// read calls ByID once, and returns what makes those ids as it said.
	read(ctx context.Context, ids []string) (edit, error)
	// differences returns the ids whose content in a version an edit would change.
	differences(ctx context.Context, v *state.Version, e edit) ([]Difference, error)
	// compare reads All, and returns the ids whose content differs from a version's.
	compare(ctx context.Context, v *state.Version) ([]Difference, error)
}

// An edit brings some ids up to date.
type edit struct {
	ops []mutation.Op
	// follows has an Add for each reader, with all the authors that the reader follows. There may be none.
	follows []link.Op
	leftOut []*engine.ItemError
}

func (e *edit) extend(other edit) {
	e.ops = append(e.ops, other.ops...)
	e.follows = append(e.follows, other.follows...)
	e.leftOut = append(e.leftOut, other.leftOut...)
}

func (e *edit) apply(tx *store.Tx) error {
	var links []link.Op
	for _, wanted := range e.follows {
		links = append(links, opsToFollowOnly(tx.Version(), wanted)...)
	}
	tx.ApplyLinks(links...)
	return tx.Apply(e.ops...)
}

// decimal matches a number as a NUMERIC or a REAL column gives it.
var decimal = regexp.MustCompile(`^-?\d{1,20}(\.\d{1,40})?(e\+\d\d)?$`)

// parseID reads an id as a database gives it. A UUID may be text or its 16 bytes, and an integer may be 2.00.
func parseID[K engine.ID](raw string) (id K, err error) {
	const uuidBytes = 16
	t := value.TypeFor[K]()
	given := value.Of(raw)
	if t == value.UUID && len(raw) == uuidBytes {
		given = value.Of([uuidBytes]byte([]byte(raw)))
	}
	if (t == value.Int || t == value.Uint) && strings.ContainsAny(raw, ".e") && decimal.MatchString(raw) {
		if n, ok := new(big.Rat).SetString(raw); ok && n.IsInt() {
			given = value.Of(n.RatString())
		}
	}
	key, possible, err := value.ID(t, given)
	if err != nil {
		return id, err
	}
	if !possible || !value.StoreID(&id, t, key) {
		return id, fmt.Errorf("%s does not fit in %T", fault.Quote(raw), id)
	}
	return id, nil
}

// parseIDs reads ids that parseID has accepted before.
func parseIDs[K engine.ID](texts []string) ([]K, error) {
	ids := make([]K, len(texts))
	for i, text := range texts {
		id, err := parseID[K](text)
		if err != nil {
			return nil, err
		}
		ids[i] = id
	}
	return ids, nil
}

func idText[K engine.ID](id K) string { return value.Of(id).String() }

// each visits what a user's function yields. A panic or a nil sequence becomes an error.
func each[T any](ctx context.Context, name string, open func() iter.Seq2[T, error], visit func(T) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %w", name, fault.Panic(cause))
		}
	}()
	for item, err := range open() {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := visit(item); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return ctx.Err() // A function may end quietly when it is cancelled, which must not read as no rows.
}

// anyRow returns, at random, one of the rows below a bound that are in use. Free rows are few, because
// compaction removes them.
func anyRow(bound int, inUse func(row uint32) bool) (row uint32, found bool) {
	if bound == 0 {
		return 0, false
	}
	first := rand.N(bound)
	for i := range bound {
		row := uint32((first + i) % bound)
		if inUse(row) {
			return row, true
		}
	}
	return 0, false
}
