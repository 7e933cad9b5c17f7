package watch

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// A Question is something to be answered again and again.
type Question[A any] struct {
	// Key is the same for all questions that have the same answers, and so the same type.
	Key      string
	Interest Interest
	// Answer reads the newest version. If the answer can change with no write, it also returns when.
	Answer func(context.Context) (answer A, until time.Time, err error)
	// Equal reports whether two answers are too alike for the second to be yielded.
	Equal func(a, b A) bool
	// Clone returns a copy that a watcher may change.
	Clone func(A) A
}

// A group is the watchers of one question.
type group struct {
	key      string
	interest Interest
	watchers int // guarded by the hub's lock

	// answering has room for one. Its holder may use the fields below it.
	answering chan struct{}
	answer    any    // the last, of the question's type
	answered  uint64 // the generation that it is for

	mu sync.Mutex
	// generation rises whenever the answer may have changed.
	generation uint64
	woken      chan struct{} // closed at the next rise; nil if nobody waits
	timer      *time.Timer   // for an answer that holds only until some time
}

func newGroup(key string, interest Interest) *group {
	return &group{key: key, interest: interest, answering: make(chan struct{}, 1)}
}

func (g *group) wake() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.generation++
	if g.woken != nil {
		close(g.woken)
		g.woken = nil
	}
}

// invalidate has the next answer worked out afresh, and wakes nobody.
func (g *group) invalidate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.generation++
}

// current returns the generation, and a channel that is closed when the group is next woken.
func (g *group) current() (uint64, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.woken == nil {
		g.woken = make(chan struct{})
	}
	return g.generation, g.woken
}

// wakeAt replaces the group's timer. The zero time is never.
func (g *group) wakeAt(at time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.timer != nil {
		g.timer.Stop()
		g.timer = nil
	}
	if !at.IsZero() {
		g.timer = time.AfterFunc(time.Until(at), g.wake)
	}
}

func (g *group) stop() { g.wakeAt(time.Time{}) }

// latest returns an answer that is at least as new as the call, and a channel that is closed once it may be stale.
func latest[A any](ctx context.Context, g *group, q *Question[A]) (answer A, stale <-chan struct{}, err error) {
	select {
	case g.answering <- struct{}{}:
		defer func() { <-g.answering }()
	case <-ctx.Done():
		return answer, nil, ctx.Err()
	}
	// The generation is read before the version, so a commit in between only wakes the group once more.
	generation, stale := g.current()
	if g.answered != generation {
		answer, until, err := q.Answer(ctx)
		if err != nil {
			return answer, nil, err // It may be this watcher's own, so it is not shared.
		}
		g.answer = answer
		g.answered = generation
		g.wakeAt(until)
	}
	return g.answer.(A), stale, nil
}

// Watch yields the answer to the question that ask returns, and then each that differs from the last one
// yielded. An error is the last thing yielded. When ctx ends, it stops with none.
func Watch[A any](ctx context.Context, h *Hub, ask func() (Question[A], error)) iter.Seq2[A, error] {
	return func(yield func(A, error) bool) {
		q, err := ask()
		if err == nil {
			err = each(ctx, h, &q, func(answer A) bool { return yield(answer, nil) })
		}
		if err != nil && ctx.Err() == nil {
			var none A
			yield(none, err)
		}
	}
}

func each[A any](ctx context.Context, h *Hub, q *Question[A], visit func(A) bool) error {
	g := h.join(q.Key, q.Interest)
	defer h.leave(g)
	g.invalidate() // The hub may not yet have got to a commit that this watcher has seen.

	var last A
	for first := true; ; first = false {
		answer, stale, err := latest(ctx, g, q)
		if err != nil || ctx.Err() != nil {
			return err
		}
		if first || !q.Equal(last, answer) {
			last = answer
			if !visit(q.Clone(answer)) {
				return nil
			}
		}
		select {
		case <-stale:
		case <-ctx.Done():
			return nil
		case <-h.collection.DB().Closed():
			return fault.ErrClosed
		}
	}
}
