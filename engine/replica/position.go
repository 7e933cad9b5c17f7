package replica

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A position names the last write that a server has applied. Its text is its numbers in hexadecimal, with
// dots between. Clients store that and bring it to other servers, so both forms must always be read:
//
//	origin.sequence
//	origin.sequence.writer.number
//
// A stream that is rolled back gives the same sequence number to another message. Only the second form can
// tell the two apart.
type position struct {
	origin int64
	last   writerState // has only a Position in the first form
}

// maxPositionBytes is the length of the longest position, which has four numbers of 16 digits.
const maxPositionBytes = 4*16 + 3

func (p position) String() string {
	text := fmt.Sprintf("%x.%x", p.origin, p.last.Position)
	if p.last.Number > 0 {
		text += fmt.Sprintf(".%x.%x", p.last.Writer, p.last.Number)
	}
	return text
}

func parsePosition(text string) (position, error) {
	var numbers [4]uint64
	parts := strings.SplitN(text[:min(len(text), maxPositionBytes)], ".", len(numbers))
	for i, part := range parts {
		numbers[i], _ = strconv.ParseUint(part, 16, 64) // A bad number fails the comparison below.
	}
	p := position{origin: int64(numbers[0]), last: writerState{Position: numbers[1], Writer: numbers[2], Number: numbers[3]}}
	if p.String() != text {
		return p, fmt.Errorf("%.50q is not a position", text)
	}
	return p, nil
}

// Position returns a short text, safe in a cookie or a URL, that stands for every write that is
// visible on this server, and so for all that have returned here. Give it to another's [Replica.Wait].
func (r *Replica) Position() string {
	// The engine's bookmark moves when writes become visible, which is a moment before r.applied does.
	visible, _ := decodeBookmark(r.follower.Bookmark()) // Open has checked that it decodes
	p := position{origin: visible.Origin}
	if len(visible.writers) > 0 {
		p.last = visible.writers[len(visible.writers)-1]
	}
	return p.String()
}

// Wait returns once this server has reached a [Replica.Position] of any server, or fails after the
// Timeout. A position from another stream, or of a write that the stream has lost, is [ErrDiverged].
func (r *Replica) Wait(ctx context.Context, position string) error {
	want, err := parsePosition(position)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(r.config.Timeout)
	return r.waitUntil(ctx, func() (bool, error) {
		reached := r.applied.Position >= want.last.Position && r.haltErr == nil
		switch {
		case want.origin != 0 && r.applied.Origin != 0 && want.origin != r.applied.Origin:
			return true, fmt.Errorf("%w: the position is from another stream", ErrDiverged)
		case reached && want.last.Number > 0 && r.applied.lacks(want.last):
			return true, fmt.Errorf("%w: the position is of a write that the stream has lost; it was rolled back", ErrDiverged)
		case reached:
			return true, nil
		case time.Now().After(deadline):
			cause := cmp.Or(r.followProblem(), context.DeadlineExceeded)
			return true, fmt.Errorf("%w: at message %d of %d: %w", ErrUnavailable, r.applied.Position, want.last.Position, cause)
		}
		return false, nil
	})
}
