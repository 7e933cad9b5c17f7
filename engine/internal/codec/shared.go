package codec

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Job is a rebuild, or a load of a feed, that some replica has begun and not ended.
type Job struct {
	ID, Collection string
	Feed           string // "" for a rebuild
	Renewed        time.Time
	// Superseded marks a rebuild that a later one has overtaken.
	Superseded bool
	// Journal has the changes to repeat on the result, each under its writer's schema.
	Journal []byte
	// Schema is that of the journal's last change, or nil. It only saves repeating it, and is not stored.
	Schema *schema.Schema
}

func (e *encoder) jobs(jobs []Job) {
	e.count(len(jobs))
	for _, job := range jobs {
		e.string(job.ID)
		e.string(job.Collection)
		e.string(job.Feed)
		e.int(job.Renewed.UnixMicro())
		e.bool(job.Superseded)
	}
}

func (d *decoder) jobs() (jobs []Job) {
	for n := d.count(); n > 0 && d.err == nil; n-- {
		jobs = append(jobs, Job{
			ID: string(d.bytes()), Collection: string(d.bytes()), Feed: string(d.bytes()), Renewed: time.UnixMicro(d.int()), Superseded: d.bool(),
		})
	}
	return jobs
}

// EncodeNote returns what a replica's file holds beside its collections and journals.
func EncodeNote(bookmark []byte, jobs []Job) []byte {
	var e encoder
	e.uint(sharedFormat)
	e.string(string(bookmark))
	e.jobs(jobs)
	return e
}

// ReadNote is the inverse of EncodeNote.
func ReadNote(note []byte) (bookmark []byte, jobs []Job, err error) {
	d := &decoder{rest: note}
	d.sharedFormat()
	bookmark, jobs = d.bytes(), d.jobs()
	return bookmark, jobs, d.end()
}

// WriteDatabase writes all that a replica needs to go on from some point of the log.
func WriteDatabase(ctx context.Context, w io.Writer, versions map[string]*state.Version, jobs []Job) error {
	var e encoder
	e.uint(sharedFormat)
	e.jobs(jobs)
	for _, job := range jobs {
		e.string(string(job.Journal))
	}
	e.count(len(versions))
	if _, err := w.Write(e); err != nil {
		return err
	}
	var snapshot bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		snapshot.Reset()
		if err := WriteSnapshot(ctx, &snapshot, versions[name]); err != nil {
			return err
		}
		e = e[:0]
		e.string(name)
		e.count(snapshot.Len())
		if _, err := io.Copy(w, io.MultiReader(bytes.NewReader(e), &snapshot)); err != nil {
			return err
		}
	}
	return nil
}

// ReadDatabase is the inverse of WriteDatabase. Its results do not refer to data.
func ReadDatabase(ctx context.Context, data []byte) (map[string]*state.Version, []Job, error) {
	d := &decoder{rest: data}
	d.sharedFormat()
	versions, jobs := map[string]*state.Version{}, d.jobs()
	for i := range jobs {
		jobs[i].Journal = slices.Clone(d.bytes())
	}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		name, snapshot := string(d.bytes()), d.bytes()
		if d.fail(schema.CheckCollection(name)); d.err == nil {
			var err error
			versions[name], err = ReadSnapshot(ctx, snapshot)
			d.fail(err)
		}
	}
	return versions, jobs, d.end()
}
