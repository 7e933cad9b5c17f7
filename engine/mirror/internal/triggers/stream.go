package triggers

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

const (
	// The pause between two looks for changes doubles from the shortest to the longest while there are none.
	// A look is two small reads. Finding any costs a commit, so a shorter pause would burden a busy database.
	shortestPause = 5 * time.Millisecond
	longestPause  = 50 * time.Millisecond
	// entriesPerQuery bounds the memory of reading the log.
	entriesPerQuery = 16
)

// A position is a reader's, as the index saves it. The names of its fields must never change.
type position struct {
	bookmark
	Digest string `json:"digest"`
}

func (p position) String() string {
	text, _ := json.Marshal(p) // It has only numbers and a text.
	return string(text)
}

func parsePosition(text string) (position, error) {
	var p position
	if json.Unmarshal([]byte(text), &p) != nil || p.Entry == 0 {
		return p, capture.Lost("its position is from another kind of source")
	}
	return p, nil
}

// A stream implements [capture.Stream] by polling.
type stream struct {
	source *Source
	reader capture.Reader
	plan   plan

	at        position // of the last Read
	confirmed int64    // the entry in the readers' table

	ready chan struct{}
	poll  *time.Timer
	pause time.Duration
}

func (s *Source) openStream(ctx context.Context, r capture.Reader, p plan) (*stream, error) {
	st := &stream{source: s, reader: r, plan: p, at: position{Digest: s.digest(p)}, ready: make(chan struct{}, 1)}
	if r.Position != "" {
		saved, err := parsePosition(r.Position)
		if err != nil {
			return nil, err
		}
		if saved.Digest != st.at.Digest {
			return nil, errAltered
		}
		st.at = saved
	}
	err := s.withLock(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		if r.Position == "" {
			st.at.bookmark, err = s.newest(ctx, tx)
			if err != nil {
				return err
			}
		}
		return s.saveBookmark(ctx, tx, r.ID, st.at.Entry)
	})
	if err != nil {
		return nil, fmt.Errorf("join the readers in %s_readers: %w", s.name, err)
	}
	st.confirmed = st.at.Entry
	st.poll = time.AfterFunc(longestPause, st.wake)
	return st, nil
}

var errAltered = capture.Lost("a table has been altered, or the list of tables has changed")

func (st *stream) wake() {
	select {
	case st.ready <- struct{}{}:
	default:
	}
}

func (st *stream) Ready() <-chan struct{} { return st.ready }

// Mark checks that the triggers still see every change. A Read that then drains the table of changes has all
// that was committed before.
func (st *stream) Mark(ctx context.Context) error {
	p, err := st.source.install(ctx, st.reader)
	if err != nil {
		return err
	}
	if st.source.digest(p) != st.at.Digest {
		return errAltered
	}
	return nil
}

func (st *stream) Read(ctx context.Context) (capture.Batch, error) {
	drained, err := st.source.drain(ctx)
	if err != nil {
		return capture.Batch{}, fmt.Errorf("move the rows of %s_changes: %w", st.source.name, err)
	}
	keys, err := st.readLog(ctx)
	if err != nil {
		return capture.Batch{}, err
	}
	st.pause = min(max(2*st.pause, shortestPause), longestPause)
	if !keys.Empty() {
		st.pause = shortestPause
	}
	st.poll.Reset(st.pause)

	changes, err := keys.Resolve(ctx, st.source.tables, st.items, st.reader.MaxIDs())
	return capture.Batch{Changes: changes, Position: st.at.String(), Marked: drained}, err
}

// readLog returns the rows in the entries after the stream's position, and moves past them.
func (st *stream) readLog(ctx context.Context) (capture.Keys, error) {
	var keys capture.Keys
	for {
		entries, err := st.source.entriesFrom(ctx, st.at.Entry, entriesPerQuery)
		if err != nil {
			return keys, fmt.Errorf("read %s_log: %w", st.source.name, err)
		}
		if len(entries) == 0 {
			return keys, errGone
		}
		for _, e := range entries {
			if err := st.take(e, &keys); err != nil {
				return keys, err
			}
		}
		if len(entries) < entriesPerQuery {
			return keys, nil
		}
	}
}

var errGone = capture.Lost("the log no longer has its position: the database or the index was restored from a backup, or the index was away too long")

// take moves past an entry, which must be the one at the stream's position or the one that follows it.
func (st *stream) take(e entry, keys *capture.Keys) error {
	if e.bookmark == st.at.bookmark {
		return nil
	}
	if e.Entry != st.at.Entry+1 || e.previous != st.at.Token {
		return errGone
	}
	limit := st.reader.MaxIDs()
	err := e.eachChange(func(label, id string) {
		for table, t := range st.plan {
			if label == t.label {
				keys.Add(table, id, limit)
			} else if label == anything && (id == "" || id == t.label) {
				keys.AddAll()
			}
		}
	})
	if err != nil {
		keys.AddAll() // The entry is damaged, so it may have named anything.
	}
	st.at.bookmark = e.bookmark
	return nil
}

// items implements [capture.ItemsQuery].
func (st *stream) items(ctx context.Context, table int, value string) iter.Seq2[string, error] {
	var parameter any = value
	if st.plan[table].binary {
		parameter = []byte(value)
	} else if n, err := strconv.ParseInt(value, 10, 64); err == nil && st.plan[table].integer {
		parameter = n
	}
	scan := func(rows *sql.Rows) (id sql.NullString, err error) {
		err = rows.Scan(&id)
		return id, err
	}
	return func(yield func(string, error) bool) {
		ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
		defer cancel()
		for id, err := range engine.SQL(ctx, st.source.db, scan, st.source.tables[table].Items, parameter) {
			if (id.Valid || err != nil) && !yield(id.String, err) {
				return
			}
		}
	}
}

func (st *stream) Confirm(ctx context.Context, saved string) error {
	p, err := parsePosition(saved)
	if err != nil || p.Entry == st.confirmed {
		return err
	}
	err = st.source.withLock(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := st.source.saveBookmark(ctx, tx, st.reader.ID, p.Entry); err != nil {
			return err
		}
		return st.source.prune(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("prune %s_log: %w", st.source.name, err)
	}
	st.confirmed = p.Entry
	return nil
}

func (st *stream) Close() {
	st.poll.Stop()
	if st.reader.Temporary {
		ctx, cancel := context.WithTimeout(context.Background(), capture.CloseTimeout)
		defer cancel()
		_ = st.source.Release(ctx, st.reader.ID) // If this fails, the reader expires.
	}
}
