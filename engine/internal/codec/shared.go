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
	"github.com/shortlist/shortlist/engine/internal/wire"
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

// writeJobs leaves out the journals.
func writeJobs(e *wire.Encoder, jobs []Job) {
	e.Count(len(jobs))
	for _, job := range jobs {
		e.Text(job.ID)
		e.Text(job.Collection)
		e.Text(job.Feed)
		e.Int(job.Renewed.UnixMicro())
		e.Bool(job.Superseded)
	}
}

func readJobs(d *wire.Decoder) []Job {
	var jobs []Job
	for range d.Elements {
		var job Job
		job.ID = d.Text()
		job.Collection = d.Text()
		job.Feed = d.Text()
		job.Renewed = time.UnixMicro(d.Int())
		job.Superseded = d.Bool()
		jobs = append(jobs, job)
	}
	return jobs
}

// EncodeNote returns what a replica's file holds beside its collections and journals.
func EncodeNote(bookmark []byte, jobs []Job) []byte {
	var e wire.Encoder
	e.Uint(uint64(wire.Current))
	e.Bytes(bookmark)
	writeJobs(&e, jobs)
	return e
}

// ReadNote is the inverse of EncodeNote. The bookmark is part of the note.
func ReadNote(note []byte) (bookmark []byte, jobs []Job, err error) {
	d := wire.NewDecoder(note)
	d.FormatNumber()
	bookmark = d.Bytes()
	jobs = readJobs(d)
	return bookmark, jobs, d.End()
}

// WriteDatabase writes all that a replica needs to go on from some point of the log.
func WriteDatabase(ctx context.Context, w io.Writer, versions map[string]*state.Version, jobs []Job) error {
	var e wire.Encoder
	e.Uint(uint64(wire.Current))
	writeJobs(&e, jobs)
	for _, job := range jobs {
		e.Bytes(job.Journal)
	}
	e.Count(len(versions))
	if _, err := w.Write(e); err != nil {
		return err
	}

	var snapshot bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		snapshot.Reset()
		if err := WriteSnapshot(ctx, &snapshot, versions[name]); err != nil {
			return err
		}
		var header wire.Encoder
		header.Text(name)
		header.Count(snapshot.Len())
		if _, err := io.Copy(w, io.MultiReader(bytes.NewReader(header), &snapshot)); err != nil {
			return err
		}
	}
	return nil
}

// ReadDatabase is the inverse of WriteDatabase. Its results do not refer to data.
func ReadDatabase(ctx context.Context, data []byte) (map[string]*state.Version, []Job, error) {
	d := wire.NewDecoder(data)
	d.FormatNumber()
	jobs := readJobs(d)
	for i := range jobs {
		jobs[i].Journal = slices.Clone(d.Bytes())
	}

	versions := map[string]*state.Version{}
	for range d.Elements {
		name := d.Text()
		snapshot := d.Bytes()
		d.Fail(schema.CheckCollection(name))
		if d.Err() != nil {
			break
		}
		v, err := ReadSnapshot(ctx, snapshot)
		d.Fail(err)
		versions[name] = v
	}
	return versions, jobs, d.End()
}
