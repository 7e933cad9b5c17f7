package replica

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A refusal is a reason for which JetStream answers that it has not stored a message.
type refusal uint8

const (
	notRefused  refusal = iota
	tooLarge            // the message is larger than the stream's max_msg_size
	streamFull          // the stream has reached its max_bytes or max_msgs
	cannotStore         // the node or the account is out of room, or the stream is sealed
)

// These are the codes that nats-server answers with before it has stored or proposed a message.
const (
	codeAccountFull jetstream.ErrorCode = 10002
	codeNodeFull    jetstream.ErrorCode = 10023
	codeTooLarge    jetstream.ErrorCode = 10054
	codeStoreFailed jetstream.ErrorCode = 10077
	codeSealed      jetstream.ErrorCode = 10109
)

func refusalOf(err error) refusal {
	answer, ok := errors.AsType[*jetstream.APIError](err)
	if !ok {
		return notRefused
	}
	switch answer.ErrorCode { //nolint:exhaustive // No other code is a refusal.
	case codeTooLarge:
		return tooLarge
	case codeAccountFull, codeNodeFull, codeSealed:
		return cannotStore
	case codeStoreFailed:
		// Any other failure of the store may have come after other nodes stored the message.
		if strings.HasPrefix(answer.Description, "maximum") {
			return streamFull
		}
	}
	return notRefused
}

// undelivered reports whether a failed publish is known to have reached no stream.
func undelivered(err error) bool {
	return errors.Is(err, jetstream.ErrNoStreamResponse) ||
		errors.Is(err, nats.ErrReconnectBufExceeded) ||
		errors.Is(err, nats.ErrMaxPayload)
}

// noteRefusal records that NATS has refused to store something. The caller holds r.mu.
func (r *Replica) noteRefusal(err error) {
	if r.recentRefusal() == nil {
		r.config.Logger.Error("NATS refuses writes", "error", err)
	}
	r.refusalErr = fmt.Errorf("NATS refused a write: %w", err)
	r.refusedAt = time.Now()
	r.refusedAfter = r.lastNumber
	if refusalOf(err) == cannotStore {
		r.storeFull = r.refusalErr
	}
}

// stepDownTime is how long a leader may go on answering after it has refused a write for lack of room.
const stepDownTime = time.Second

// leaderlessForLackOfRoom returns the refusal that has left the stream with no leader, or nil. In a cluster, a
// leader that is out of room steps down, and full nodes elect no other. The caller holds r.mu.
func (r *Replica) leaderlessForLackOfRoom() error {
	if r.probeErr == nil {
		return nil
	}
	return r.storeFull
}

// recentRefusal returns the last refusal, until a write succeeds or the Timeout passes. It must lapse, since
// a server that fails its readiness check gets no writes to try. The caller holds r.mu.
func (r *Replica) recentRefusal() error {
	if time.Since(r.refusedAt) > r.config.Timeout {
		return nil
	}
	return r.refusalErr
}

// streamLimits are those that an operator has given the stream. Each is zero or less if there is none.
type streamLimits struct {
	streamBytes  int64
	messageBytes int64
}

func (r *Replica) noteLimits(stream jetstream.Stream) {
	config := stream.CachedInfo().Config
	r.limits.Store(&streamLimits{streamBytes: config.MaxBytes, messageBytes: int64(config.MaxMsgSize)})
}
