package field

import (
	"time"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// NoTime is the time of a collection that has never been told it. Times are microseconds since 1970.
const NoTime = 0

// A Composite is the Indexer of a kind whose definition declares further fields, its members. They have
// names and kinds of their own, and are read from its index.
type Composite interface {
	// Members checks a definition's Params, and returns its members.
	Members(def *Def) ([]Def, error)
}

// A Counter is the Index of a kind that holds events, whose members' scores change as time passes. The
// time of each call is never before that of an earlier one.
type Counter interface {
	Index
	Reader
	// Member returns the reader of a member of a definition that the index has been fitted to.
	Member(def *Def, now int64) Reader

	// NextExpiry returns a time before which no score changes by itself, if any ever does.
	NextExpiry() (at int64, found bool)
	// AppendExpiring appends the rows whose scores may have changed by a time.
	AppendExpiring(rows []uint32, ids *sorted.Keys, now int64) []uint32
	// CountExpiring returns how many those are, at little cost.
	CountExpiring(ids *sorted.Keys, now int64) int
	// Expire brings the scores of some rows of a clone up to a time.
	Expire(edit *index.Edit, ids *sorted.Keys, rows []uint32, now int64)
	// CatchUp makes a clone, whose rows are those of from, hold what a later version's index does. Only some
	// ids have been written in between.
	CatchUp(edit *index.Edit, from *sorted.Keys, later Counter, to Items, written []sorted.Key)

	// History returns the value of a Set that gives an item the events that it has here, and whether it has any.
	History(ids *sorted.Keys, id sorted.Key) (key sorted.Key, found bool)
	// AbsentIDs returns, in order, the ids that are no items and whose events are kept.
	AbsentIDs() []sorted.Key

	// Fit returns an index of the same items that serves a definition, as well as those that this one serves.
	// An index from a builder or a snapshot must be fitted before any other use.
	Fit(def *Def, to Items) (Counter, error)
	// MoveTo is Fit for other items. They, and some absent ids, have the events that they have here. from has
	// this index's rows, and oldID gives an id as from would have it.
	MoveTo(def *Def, to Items, absent []sorted.Key, from *sorted.Keys, oldID func(sorted.Key) sorted.Key) (Counter, error)
}

// Items are those of one version, and its time.
type Items struct {
	IDs  *sorted.Keys
	Live index.Set
	Now  int64
}

// Stepped is a Reader whose score is a sum over steps of time.
type Stepped interface {
	// Steps returns a row's sum for each step that counts at a time, oldest first, and when the first starts.
	Steps(row uint32, now int64) (start int64, step time.Duration, sums []int)
}
