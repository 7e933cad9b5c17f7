package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

const (
	// minCheckpointLog keeps a small collection from being rewritten after every few writes.
	minCheckpointLog = 64 << 10
	// snapshotBytesPerLogByte starts a checkpoint once the log has half the snapshot's size.
	snapshotBytesPerLogByte = 2
	// checkpointRetryPause keeps a full disk from being sent a whole snapshot after every write.
	checkpointRetryPause = 5 * time.Second
)

// A checkpointer knows what the file holds of one collection, and decides when to fold its log into a new
// snapshot. It is no Observer, because it follows what is saved, and in a loss window that trails what is
// published.
//
// It is guarded by db.mu. With no file it stays zero.
type checkpointer struct {
	mark       persist.Mark // the collection's state in the file after the last write to it
	logWeight  int          // the work of replaying the log
	generation int          // how often the content has been replaced, which voids a checkpoint under way
	outdated   bool         // the content is in an older format

	running   bool
	last      time.Time // when the last checkpoint succeeded
	notBefore time.Time // the earliest time for the next, after a failure
}

// appended notes that changes of some weight have been added to the log.
func (k *checkpointer) appended(mark persist.Mark, weight int) {
	k.mark = mark
	k.logWeight += weight
}

// replaced notes that the file has new content for the collection, with a log of some weight.
func (k *checkpointer) replaced(mark persist.Mark, logWeight int) {
	k.mark = mark
	k.logWeight = logWeight
	k.generation++
	k.outdated = false
}

// due reports whether to start a checkpoint of v, the content at the mark. The log's size bounds the
// file. Its weight bounds a restore, in which replaying should take no longer than reading the snapshot.
func (k *checkpointer) due(v *state.Version) bool {
	snapshotBytes, logBytes := k.mark.Bytes()
	if k.running || logBytes < minCheckpointLog || time.Now().Before(k.notBefore) {
		return false
	}
	return logBytes >= snapshotBytes/snapshotBytesPerLogByte || k.logWeight >= v.Weight()
}

// checkpointIfDue starts a checkpoint of the version that has just been saved, if one is due.
// The caller holds db.mu.
func (s *fileStorage) checkpointIfDue(c *Collection, v *state.Version) {
	if !c.checkpointer.due(v) || s.db.Err() != nil {
		return
	}
	c.checkpointer.running = true
	atStart := c.checkpointer
	s.db.tasks.Go(func() {
		err := s.writeCheckpoint(v, atStart.mark)
		s.finishCheckpoint(c, atStart, err)
	})
}

// writeCheckpoint replaces all that the file held at a mark with a snapshot of the same content.
func (s *fileStorage) writeCheckpoint(v *state.Version, mark persist.Mark) error {
	snapshot, err := s.writeSnapshot(s.db.life, v)
	if err != nil {
		return err
	}
	defer snapshot.close()
	return s.explain(snapshot.data.Checkpoint(mark))
}

func (s *fileStorage) finishCheckpoint(c *Collection, atStart checkpointer, err error) {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	mark := s.file.Mark(c.name)

	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	k := &c.checkpointer
	k.running = false
	k.mark = mark
	switch {
	case err == nil && k.generation == atStart.generation:
		k.last = time.Now()
		k.logWeight -= atStart.logWeight
	case err != nil && !errors.Is(err, fault.ErrClosed):
		k.notBefore = time.Now().Add(checkpointRetryPause)
		s.db.failures.record(fmt.Errorf("checkpoint of %q: %w", c.name, err))
	}
}
