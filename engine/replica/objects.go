package replica

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// An objectStore is a NATS object store, used through the stream that holds it. An object is some chunks
// on a subject of their own, and then one message of metadata on a subject that encodes its name.
//
// It keeps to that layout, so NATS's own tools can read it. It does not use jetstream.ObjectStore, which
// leaves a marker for each object that it deletes, downloads them all to list the rest, cannot say which
// chunks a failed upload has left, and takes a consumer for each read.
type objectStore struct {
	r      *Replica
	stream jetstream.Stream
}

func (r *Replica) objectStreamName() string { return "OBJ_" + r.streamName() }

func (r *Replica) chunkSubject(id string) string { return "$O." + r.streamName() + ".C." + id }

func (r *Replica) metadataPrefix() string { return "$O." + r.streamName() + ".M." }

func (r *Replica) metadataSubject(name string) string {
	return r.metadataPrefix() + base64.URLEncoding.EncodeToString([]byte(name))
}

// objectStore returns the object store, which it creates if there is none.
func (r *Replica) objectStore(ctx context.Context) (objectStore, error) {
	stream, err := r.lookUp(ctx, r.objectStreamName())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err := r.createObjectStore(ctx); err != nil {
			return objectStore{}, err
		}
		stream, err = r.lookUp(ctx, r.objectStreamName())
	}
	return objectStore{r: r, stream: stream}, err
}

// withObjects calls use with the object store. It retries until the Timeout has passed, unless the
// answer is certain: something is missing, or NATS refuses.
func (r *Replica) withObjects(ctx context.Context, use func(context.Context, objectStore) error) error {
	ctx, cancel := r.withTimeout(ctx, r.config.Timeout)
	defer cancel()
	// A request that is sent during an election is never answered, so the first tries are short.
	timeout := r.requestTimeout()
	wait := retryPause / 8
	for {
		try, stop := context.WithTimeout(ctx, timeout)
		objects, err := r.objectStore(try)
		if err == nil {
			err = use(try, objects)
		}
		if try.Err() != nil {
			timeout *= 2
		}
		stop()
		if refusalOf(err) != notRefused {
			r.update(func() { r.noteRefusal(err) })
			return err
		}
		if err == nil || errors.Is(err, errMissing) {
			return err
		}
		sleep(ctx, wait)
		if ctx.Err() != nil {
			return err
		}
		wait = min(2*wait, retryPause)
	}
}

// objectNames returns the name of every object. It may also name some that another client has deleted.
func (r *Replica) objectNames(ctx context.Context) (names []string, err error) {
	var subjects map[string]uint64
	err = r.withObjects(ctx, func(ctx context.Context, objects objectStore) (err error) {
		subjects, err = r.countSubjects(ctx, objects.stream, r.metadataPrefix()+">")
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the object store: %w", err)
	}
	for subject := range subjects {
		if name, err := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, r.metadataPrefix())); err == nil {
			names = append(names, string(name))
		}
	}
	return names, nil
}

// putChunks stores data as chunks under an id, and returns how many they are. It sends one at a time, so
// that the writes which share the connection never wait behind more.
func (o objectStore) putChunks(ctx context.Context, id string, data []byte) (chunks uint32, err error) {
	for chunk := range slices.Chunk(data, o.r.maxEntryBytes()) {
		if _, err := o.r.js.Publish(ctx, o.r.chunkSubject(id), chunk, jetstream.WithRetryAttempts(0)); err != nil {
			return 0, err
		}
		chunks++
	}
	return chunks, nil
}

// putMetadata makes an object of chunks that are stored. Repeating it changes nothing.
func (o objectStore) putMetadata(ctx context.Context, info *jetstream.ObjectInfo) error {
	info.Bucket = o.r.streamName()
	data, err := json.Marshal(info)
	if err != nil {
		return err
	}
	m := nats.NewMsg(o.r.metadataSubject(info.Name))
	m.Header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	m.Data = data
	_, err = o.r.js.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
	return err
}

// digest returns the checksum that an object's metadata has for its bytes.
func digest(data []byte) string {
	hash := sha256.New()
	hash.Write(data)
	return jetstream.GetObjectDigestValue(hash)
}

// metadata returns that of an object, or errMissing.
func (o objectStore) metadata(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	subject := o.r.metadataSubject(name)
	m, err := o.stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		err = o.explainAbsence(ctx, subject, 1)
	}
	if err != nil {
		return nil, err
	}
	info := new(jetstream.ObjectInfo)
	if err := json.Unmarshal(m.Data, info); err != nil {
		return nil, fmt.Errorf("its metadata is damaged: %w", err)
	}
	if info.Deleted {
		return nil, errMissing
	}
	info.ModTime = m.Time
	return info, nil
}

// read appends an object to a buffer, and returns when it was stored. It fails with errMissing if any of
// it is gone.
func (o objectStore) read(ctx context.Context, name string, into *bytes.Buffer) (stored time.Time, err error) {
	info, err := o.metadata(ctx, name)
	if err != nil {
		return stored, err
	}
	start := into.Len()
	subject := o.r.chunkSubject(info.NUID)
	var last uint64
	for range info.Chunks {
		chunk, err := o.stream.GetMsg(ctx, last+1, jetstream.WithGetMsgSubject(subject))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			err = o.explainAbsence(ctx, subject, uint64(info.Chunks))
		}
		if err != nil {
			return stored, err
		}
		into.Write(chunk.Data)
		last = chunk.Sequence
	}
	if digest(into.Bytes()[start:]) != info.Digest {
		return stored, jetstream.ErrDigestMismatch
	}
	return info.ModTime, nil
}

// explainAbsence returns the error for a read that found too few messages on a subject. Any node may
// answer a read, even one that is behind, so they are missing only if the leader lacks them too.
func (o objectStore) explainAbsence(ctx context.Context, subject string, want uint64) error {
	counts, err := o.r.countSubjects(ctx, o.stream, subject)
	if err != nil {
		return err
	}
	if counts[subject] < want {
		return errMissing
	}
	return errors.New("the NATS node that answered is behind")
}

// purge removes the messages on a subject, and leaves no marker.
func (o objectStore) purge(ctx context.Context, subject string) error {
	return o.stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}
