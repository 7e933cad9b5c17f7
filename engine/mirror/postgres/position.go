package postgres

import (
	"encoding/json"

	"github.com/jackc/pglogrepl"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// A position is a reader's, as the index saves it. The names of its fields must never change.
type position struct {
	// LSN is the place in the write-ahead log up to which every commit has been received.
	LSN pglogrepl.LSN `json:"lsn"`
	// Last is the last commit that changed any published table.
	//
	// A server that is restored from a copy of its disk keeps the slot, and may have written past LSN again
	// before the mirror is back. Numbers cannot tell that from a restart, which may also set the slot back.
	// So if the slot is behind this commit, the stream must start with it again, or the history has changed.
	Last commit `json:"last,omitzero"`

	// History names the cluster and its timeline, and Digest the tables and the publication.
	History string `json:"history"`
	Digest  string `json:"digest"`
}

// A commit identifies a transaction in one history.
type commit struct {
	LSN    pglogrepl.LSN `json:"lsn"` // where its commit record starts
	XID    uint32        `json:"xid"`
	Micros int64         `json:"micros"` // its time
}

func (p position) String() string {
	text, _ := json.Marshal(p) // It has only numbers and texts.
	return string(text)
}

func parsePosition(text string) (position, error) {
	var p position
	if json.Unmarshal([]byte(text), &p) != nil || p.History == "" {
		return p, capture.Lost("its position is from another kind of source")
	}
	return p, nil
}

var (
	errAltered  = capture.Lost("a table or the publication has been altered, or the list of tables has changed")
	errRestored = capture.Lost("the database is another one, or has been restored from a backup")
)
