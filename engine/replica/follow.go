package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxFollowWait is the longest wait before following starts over.
	maxFollowWait = time.Second
	// maxBatchMessages is the most messages that the engine applies in one call.
	maxBatchMessages = 128

	consumerBufferBytes = 16 << 20
	consumerHeartbeat   = 2 * time.Second
	// consumerIdleTime is how long NATS keeps a consumer that this server has stopped using.
	consumerIdleTime = time.Minute
)

// follow applies the stream until the replica is closed. No error is final: follow starts over and
// repeats every check, so it recovers as soon as the cause is gone.
func (r *Replica) follow() {
	var wait time.Duration
	for r.lifetime.Err() == nil {
		before := r.applied.Position
		err := r.followOnce()
		if errors.Is(err, errMissing) {
			err = r.restoreMissing(err)
			if err == nil {
				wait = 0
				continue
			}
		}
		if r.applied.Position > before {
			wait = 0
		}
		wait = min(wait+retryPause/2, maxFollowWait)
		r.noteStopped(err)
		sleep(r.lifetime, wait)
	}
}

// errOccupied means that the database has content of its own to share, but the stream is not empty.
var errOccupied = fmt.Errorf("%w: the file has an index of its own, and so has the stream; "+
	"move the file aside to join that one, or choose a new name to share this one", ErrDiverged)

// followOnce checks that the stream continues what this server has, and applies it until an error.
func (r *Replica) followOnce() error {
	stream, err := r.findOrCreateStream()
	if err != nil {
		return err
	}
	// Restoring a snapshot is quicker than applying all the messages before it. A snapshot is also the
	// only way to check the history of a server whose last message has been trimmed.
	if !r.unshared && stream.CachedInfo().State.FirstSeq > r.applied.Position {
		if _, err := r.restoreNewest(stream); err != nil {
			return err
		}
	}
	if err := r.checkContinuity(r.lifetime, stream, r.applied.streamPoint); err != nil {
		return err
	}
	return r.consume(stream)
}

// findOrCreateStream returns the stream. Only a server that has applied no message may create it.
func (r *Replica) findOrCreateStream() (jetstream.Stream, error) {
	stream, err := r.stream(r.lifetime)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	if r.applied.Position > 0 {
		return nil, fmt.Errorf("%w: there is no stream %s", ErrDiverged, r.streamName())
	}
	if err := r.createStream(); err != nil {
		return nil, err
	}
	return r.stream(r.lifetime)
}

// A delivery is one message of the stream, as a consumer received it.
type delivery struct {
	data []byte
	*jetstream.MsgMetadata
}

// consume applies messages until an error.
func (r *Replica) consume(stream jetstream.Stream) error {
	consumer, err := r.createConsumer(stream)
	if err != nil {
		return err
	}

	deliveries := make(chan delivery, maxBatchMessages)
	ctx, fail := context.WithCancelCause(r.lifetime)
	defer fail(nil)
	receive := func(m jetstream.Msg) {
		meta, err := m.Metadata()
		if err != nil {
			fail(err)
			return
		}
		select {
		case deliveries <- delivery{m.Data(), meta}:
		case <-ctx.Done():
		}
	}
	consuming, err := consumer.Consume(receive,
		jetstream.PullMaxBytes(consumerBufferBytes),
		jetstream.PullHeartbeat(consumerHeartbeat),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { fail(err) }))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	r.noteFollowing()
	return r.applyDeliveries(ctx, deliveries)
}

// createConsumer creates a consumer that starts after the last message applied.
//
// It is of the kind that nats.go calls ordered, but is not that package's OrderedConsumer. That one
// replaces itself after a fault and resumes by sequence number, so it would silently continue into a
// recreated stream.
func (r *Replica) createConsumer(stream jetstream.Stream) (jetstream.Consumer, error) {
	ctx, cancel := r.withTimeout(r.lifetime, r.requestTimeout())
	defer cancel()
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:       r.applied.Position + 1,
		AckPolicy:         jetstream.AckNonePolicy,
		MemoryStorage:     true,
		Replicas:          1,
		InactiveThreshold: consumerIdleTime,
	})
	if err != nil {
		return nil, fmt.Errorf("create a consumer: %w", err)
	}
	return consumer, nil
}

// applyDeliveries applies the deliveries of one consumer in batches, until an error.
func (r *Replica) applyDeliveries(ctx context.Context, deliveries <-chan delivery) error {
	var received uint64
	for {
		var d delivery
		select {
		case d = <-deliveries:
		case <-r.stalled:
			return errors.New("the consumer has stalled")
		case <-ctx.Done():
			return context.Cause(ctx)
		}

		// A batch takes what has arrived, up to the first message that has a blob to fetch. After an
		// error, the messages before it are still applied.
		batch := r.newApplyBatch()
		for taken := 1; ; taken++ {
			received++
			if d.Sequence.Consumer != received {
				applyErr := r.apply(batch)
				return errors.Join(applyErr, errors.New("a message was lost on the way here"))
			}
			if addErr := batch.add(d); addErr != nil {
				if err := r.apply(batch); err != nil {
					return err
				}
				return addErr
			}
			if batch.blob != nil || taken == maxBatchMessages || len(deliveries) == 0 {
				break
			}
			d = <-deliveries
		}
		if err := r.apply(batch); err != nil {
			return err
		}
	}
}
