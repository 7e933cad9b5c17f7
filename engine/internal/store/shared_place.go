package store

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/persist"
)

// A place is how far a replica has come in its log. It is immutable. The file has it as its note,
// and each job's journal as a log of its own.
type place struct {
	bookmark []byte
	jobs     []codec.Job
	// restores counts those since Open. Between two, a journal only grows.
	restores int
}

func journalName(job codec.Job) string { return schema.Reserved + job.ID }

// savePlace commits edits together with the place that they reach. The caller holds db.flushing.
func (db *DB) savePlace(edits map[string]persist.Edit, at *place) error {
	saved, lengths := db.shared.saved, map[string]int{}
	for _, job := range saved.jobs {
		if edits[journalName(job)] = (persist.Edit{Clear: true}); saved.restores == at.restores {
			lengths[job.ID] = len(job.Journal)
		}
	}
	for _, job := range at.jobs {
		length, kept := lengths[job.ID]
		edits[journalName(job)] = persist.Edit{Clear: !kept, Record: job.Journal[length:]}
	}
	if err := db.file.Commit(edits, codec.EncodeNote(at.bookmark, at.jobs)); err != nil {
		return err
	}
	if db.shared.saved = at; len(at.jobs) < len(saved.jobs) {
		db.sweep()
	}
	return nil
}

func (db *DB) restorePlace(note []byte) error {
	bookmark, jobs, err := codec.ReadNote(note)
	if err != nil {
		return damaged("replica's position", err)
	}
	for i := range jobs {
		err := db.file.ReadLog(journalName(jobs[i]), func(record []byte) error {
			jobs[i].Journal = append(jobs[i].Journal, record...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	db.shared.place = &place{bookmark: bookmark, jobs: jobs}
	db.shared.saved = db.shared.place
	return nil
}
