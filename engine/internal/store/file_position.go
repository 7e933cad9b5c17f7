package store

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/persist"
)

// A logPosition is how far a replica has come in its log, with the jobs that are open there. It is
// immutable. The file holds it as its note, and each job's journal as a log of its own.
type logPosition struct {
	bookmark []byte
	jobs     []codec.Job
	// restores counts the snapshots restored since opening. Between two of them a journal only grows, so
	// saving it means appending its new end.
	restores int
}

func journalName(job codec.Job) string { return schema.Reserved + job.ID }

// commit commits edits to the file, together with the position that they reach unless that is nil.
// The caller holds s.flushing.
func (s *fileStorage) commit(edits map[string]persist.Edit, position *logPosition) error {
	if position == nil {
		return s.file.Commit(edits, nil)
	}
	saved := s.savedPosition
	addJournalEdits(edits, saved, position)
	if err := s.file.Commit(edits, codec.EncodeNote(position.bookmark, position.jobs)); err != nil {
		return err
	}
	s.savedPosition = position
	if len(position.jobs) < len(saved.jobs) {
		s.sweep()
	}
	return nil
}

// addJournalEdits adds the edits that turn the journals of the saved position into those of the next.
func addJournalEdits(edits map[string]persist.Edit, saved, next *logPosition) {
	savedLengths := map[string]int{}
	for _, job := range saved.jobs {
		edits[journalName(job)] = persist.Edit{Clear: true} // This stands only if the job has ended.
		if saved.restores == next.restores {
			savedLengths[job.ID] = len(job.Journal)
		}
	}
	for _, job := range next.jobs {
		length, extends := savedLengths[job.ID]
		edits[journalName(job)] = persist.Edit{Clear: !extends, Record: job.Journal[length:]}
	}
}

// restorePosition reads the position that a note stands for.
func (s *fileStorage) restorePosition(note []byte) (*logPosition, error) {
	bookmark, jobs, err := codec.ReadNote(note)
	if err != nil {
		return nil, corrupt("replica's position", err)
	}
	for i := range jobs {
		job := &jobs[i]
		err := s.file.ReadLog(journalName(*job), func(record []byte) error {
			job.Journal = append(job.Journal, record...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	s.savedPosition = &logPosition{bookmark: bookmark, jobs: jobs}
	return s.savedPosition, nil
}
