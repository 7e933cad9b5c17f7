package mirror

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/shortlist/shortlist/engine/internal/store"
)

// saved reads and writes what a mirror keeps in its collection's metadata. Each record is JSON, which
// docs/format.md describes, so the names of their fields must never change.
type saved struct {
	collection *store.Collection
	feed       string // "" for the mirror of the items
}

// The names of the records. Those from ownerRecord on are only for replicas.
const (
	positionRecord  = "position"
	leftOutRecord   = "left-out"
	repairRecord    = "repair"
	ownerRecord     = "owner"
	heartbeatRecord = "heartbeat"
	requestRecord   = "request"
)

// A position says how far the index has come. The index holds nothing older than it stands for, and may
// hold things that are newer.
type position struct {
	// Reader names this index to the source. It is saved before the source hears of it, so that a crash
	// cannot leave behind a slot that no file knows of.
	Reader string `json:"reader"`
	// Source is the source's own position. It is empty until the first load has ended.
	Source []byte `json:"source,omitempty"`
	// AsOf is a time before which all that was committed is in the index.
	AsOf time.Time `json:"asOf,omitzero"`
}

// Usable reports whether the mirror may be able to resume.
func (p position) Usable() bool { return len(p.Source) > 0 }

func (s saved) name(record string) string { return "mirror/" + record + "/" + s.feed }

func (s saved) position() position { return load[position](s, positionRecord) }

// load returns a record as it has been published. One that is absent is the zero value.
func load[R any](s saved, record string) R { return decode[R](s.collection.Metadata()[s.name(record)]) }

// decode treats a record that cannot be read as absent, which at worst loads the index again.
func decode[R any](text string) R {
	var r, absent R
	if json.Unmarshal([]byte(text), &r) != nil {
		return absent
	}
	return r
}

// save adds a record to a transaction.
func save[R any](s saved, tx *store.Tx, record string, r R) {
	text, _ := json.Marshal(r) // Records have only texts, numbers and times.
	tx.SetMetadata(s.name(record), string(text))
}

// errDeposed ends the work of a replica that is no longer the one to follow the source.
var errDeposed = errors.New("another replica has taken over")

// updateAs runs a transaction unless another replica has become the owner. That check is part of the
// transaction, so a replica that stalled cannot write old rows over newer ones. Without replicas there is
// no owner to check.
func (s saved) updateAs(ownerID string, write func(*store.Tx) error) error {
	return s.collection.Update(func(tx *store.Tx) error {
		if s.collection.DB().Shared() && decode[owner](tx.Metadata(s.name(ownerRecord))).ID != ownerID {
			return errDeposed
		}
		return write(tx)
	})
}

func (s saved) savePosition(ownerID string, p position) error {
	return s.updateAs(ownerID, func(tx *store.Tx) error {
		save(s, tx, positionRecord, p)
		return nil
	})
}

// clear forgets the position.
func (s saved) clear() error {
	return s.collection.Update(func(tx *store.Tx) error {
		tx.SetMetadata(s.name(positionRecord), "")
		tx.SetMetadata(s.name(leftOutRecord), "")
		return nil
	})
}
