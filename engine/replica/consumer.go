package replica

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A consumer asks for at most this many messages and bytes at a time.
	pullMessages = 1024
	pullBytes    = 16 << 20

	consumerHeartbeat = 2 * time.Second
	// consumerIdleTime is how long NATS keeps the consumer of a server that has died. One that only
	// pauses for longer makes another.
	consumerIdleTime = 5 * time.Second
	// deleteConsumerTimeout bounds how long Close waits for a NATS server that does not answer.
	deleteConsumerTimeout = time.Second
)

// A delivery is one message of the stream, as a consumer received it.
type delivery struct {
	data []byte
	*jetstream.MsgMetadata
}

// consume applies messages until an error.
func (r *Replica) consume(stream jetstream.Stream) error {
	name := rand.Text()
	defer r.deleteConsumer(stream, name) // Even a request that fails may have created it.
	consumer, err := r.createConsumer(stream, name)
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
		jetstream.PullMaxMessagesWithBytesLimit(pullSize(consumer), pullBytes),
		jetstream.PullHeartbeat(consumerHeartbeat),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { fail(err) }))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	r.noteFollowing()
	defer r.update(func() { r.following = false })
	return r.applyDeliveries(ctx, deliveries)
}

// createConsumer creates a consumer that starts after the last message applied.
//
// It is of the kind that nats.go calls ordered, but is not that package's OrderedConsumer. That one
// replaces itself after a fault and resumes by sequence number, so it would silently continue into a
// recreated stream.
func (r *Replica) createConsumer(stream jetstream.Stream, name string) (jetstream.Consumer, error) {
	ctx, cancel := r.withTimeout(r.lifetime, r.requestTimeout())
	defer cancel()
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Name:              name,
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

// pullSize returns how many messages to ask for at a time. NATS may have given the consumer a limit.
func pullSize(consumer jetstream.Consumer) int {
	if limit := consumer.CachedInfo().Config.MaxRequestBatch; limit > 0 {
		return min(limit, pullMessages)
	}
	return pullMessages
}

// deleteConsumer frees a consumer's place, of which NATS may allow few. If it fails, consumerIdleTime does.
func (r *Replica) deleteConsumer(stream jetstream.Stream, name string) {
	if r.connectionErr() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), deleteConsumerTimeout) // It must outlast the replica.
	defer cancel()
	_ = stream.DeleteConsumer(ctx, name)
}
