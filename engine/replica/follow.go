package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// follow applies the stream for as long as the replica lives. Nothing that stops it is final: it
// starts over, with every check, and so goes on as soon as the cause is gone.
func (r *Replica) follow() {
	for wait := time.Duration(0); pause(r.life, wait); {
		before := r.mark.Position
		err := r.followOnce()
		if errors.Is(err, errMissing) {
			if err = r.restoreBecause(err); err == nil {
				wait = 0
				continue
			}
		}
		if r.mark.Position > before {
			wait = 0
		}
		wait = min(wait+retryPause/2, time.Second)
		r.lost(err)
	}
}

var errOccupied = fmt.Errorf("%w: the file has an index of its own, and so has the stream; "+
	"move the file aside to join that one, or choose a new name to share this one", ErrDiverged)

func (r *Replica) followOnce() error {
	stream, err := r.stream(r.life)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if r.mark.Position > 0 {
			return fmt.Errorf("%w: there is no stream %s", ErrDiverged, r.streamName())
		} else if err = r.create(); err == nil {
			stream, err = r.stream(r.life)
		}
	}
	if err != nil {
		return err
	}
	// A snapshot is quicker than all the messages before it. It is also the only check on a server
	// whose last message has been trimmed.
	if state := stream.CachedInfo().State; !r.own && state.FirstSeq > r.mark.Position {
		if _, err := r.restoreNewest(stream); err != nil {
			return err
		}
	}
	if err := r.continues(r.life, stream, r.mark.anchor); err != nil {
		return err
	}
	return r.consume(stream)
}

// A delivery is one message of the stream.
type delivery struct {
	data []byte
	*jetstream.MsgMetadata
}

// consume applies messages until something is amiss.
//
// The consumer is of the kind that nats.go calls ordered, but is not its OrderedConsumer: that replaces
// itself after a fault and goes on by sequence number, which would pass silently into a recreated stream.
func (r *Replica) consume(stream jetstream.Stream) error {
	ctx, cancel := r.bind(r.life, r.requestLimit())
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.mark.Position + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if cancel(); err != nil {
		return fmt.Errorf("create a consumer: %w", err)
	}

	const mostInRound = 128
	deliveries := make(chan delivery, mostInRound)
	ctx, fail := context.WithCancelCause(r.life)
	defer fail(nil)
	consuming, err := consumer.Consume(func(m jetstream.Msg) {
		meta, err := m.Metadata()
		if err != nil {
			fail(err)
			return
		}
		select {
		case deliveries <- delivery{m.Data(), meta}:
		case <-ctx.Done():
		}
	}, jetstream.PullMaxBytes(16<<20), jetstream.PullHeartbeat(2*time.Second),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { fail(err) }))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	r.found()

	for count := uint64(0); ; {
		var d delivery
		select {
		case d = <-deliveries:
		case <-r.stalled:
			return errors.New("the consumer has stalled")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// A round takes what has arrived, up to the first message that has a blob to fetch.
		round := r.newRound()
		for taken := 1; ; taken++ {
			if count++; d.Sequence.Consumer != count {
				return errors.Join(r.apply(round), errors.New("a message was lost on the way here"))
			}
			if err := round.add(d); err != nil {
				return cmp.Or(r.apply(round), err)
			}
			if round.blob != nil || taken == mostInRound || len(deliveries) == 0 {
				break
			}
			d = <-deliveries
		}
		if err := r.apply(round); err != nil {
			return err
		}
	}
}
