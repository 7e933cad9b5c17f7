package mirror

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/store"
)

// A Status describes a mirror at one moment.
type Status struct {
	// Following is set while this server is connected to the source. Of several replicas, one follows.
	Following bool
	// Loading is set while every item is being read again.
	Loading bool
	// Lag bounds how stale the index is: it has everything that was committed longer ago than that. The
	// mirror checks once a second, so a healthy Lag is up to about a second.
	Lag time.Duration
	// LastError is the latest failure since Start, or nil, and LastErrorAt is when it happened. The mirror
	// may have recovered since.
	LastError   error
	LastErrorAt time.Time
	// LeftOut has up to 1,000 items that cannot be indexed, or whose row ByID cannot read. The first kind is
	// missing from the index, and the second keeps its old entry. Each is tried again when it changes.
	LeftOut []*engine.ItemError
}

// Status describes the mirror. It does not use the database.
func (m *Mirror) Status() Status { return m.progress.status() }

// progress is what the mirror's goroutine shares with its callers.
//
// A caller who wants to catch up takes the next number as its request. The goroutine notes the latest
// request before it marks the stream, and answers it once the index has reached that mark.
type progress struct {
	feed string
	// requested receives when there may be a request to answer.
	requested chan struct{}

	mu      sync.Mutex
	state   report
	changed chan struct{} // closed and replaced at each update
}

// A report is the progress at one moment.
type report struct {
	Status // but for Lag

	asOf              time.Time // the index has all that was committed before this
	request, answered uint64
	failure           error  // of the last try, or nil once the mirror has caught up again
	reader            string // the last that was opened
	waitingFor        string // what the source is waiting for, if anything
}

// explain adds to a caller's timeout why the mirror has not caught up.
func (r report) explain(timeout error) error {
	switch {
	case r.waitingFor != "":
		return fmt.Errorf("%w, while waiting for %s", timeout, r.waitingFor)
	case r.failure != nil:
		return fmt.Errorf("%w; the last failure was: %w", timeout, r.failure)
	}
	return timeout
}

// newProgress starts from the time that was saved with the position. With none, the lag counts from now.
func newProgress(feed string, asOf time.Time) *progress {
	if asOf.IsZero() {
		asOf = time.Now()
	}
	return &progress{feed: feed, requested: make(chan struct{}, 1), state: report{asOf: asOf}, changed: make(chan struct{})}
}

// watch returns the state, and a channel that is closed when it next changes.
func (p *progress) watch() (report, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state, p.changed
}

func (p *progress) now() report {
	now, _ := p.watch()
	return now
}

func (p *progress) update(change func(*report)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.state)
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *progress) request() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.request++
	signal(p.requested)
	return p.state.request
}

// answer says that the index has all that was committed before a time, by which a request had been made.
func (p *progress) answer(request uint64, asOf time.Time) {
	p.update(func(s *report) {
		s.answered = max(s.answered, request)
		s.asOf = asOf
		s.failure = nil
	})
}

// note records an error that does not keep the mirror from catching up.
func (p *progress) note(err error) {
	p.update(func(s *report) {
		s.LastError = err
		s.LastErrorAt = time.Now()
	})
}

func (p *progress) fail(err error) {
	p.note(err)
	p.update(func(s *report) { s.failure = err })
}

func (p *progress) status() Status {
	now := p.now()
	now.Lag = max(time.Since(now.asOf), 0)
	now.LeftOut = slices.Clone(now.LeftOut)
	return now.Status
}

// Report implements [store.Mirror].
func (p *progress) Report() store.MirrorReport {
	s := p.status()
	report := store.MirrorReport{
		Feed:        p.feed,
		Following:   s.Following,
		Loading:     s.Loading,
		Lag:         s.Lag,
		LastError:   s.LastError,
		LastErrorAt: s.LastErrorAt,
	}
	for _, bad := range s.LeftOut {
		report.LeftOut = append(report.LeftOut, bad)
	}
	return report
}

// signal wakes whoever receives from a channel that has room for one, unless that is already due.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
