package codec

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// A Replay applies log records to a version. It gathers them into as few transactions as it can, since
// one large batch is far faster than many small ones.
type Replay struct {
	version *state.Version
	pending state.Change // not yet applied
	format  wire.Format  // of the last schema, and so of the changes that follow it
	// Weight is that of all the changes applied so far.
	Weight int
}

// NewReplay starts from a snapshot, which is empty if the log is all there is.
func NewReplay(ctx context.Context, snapshot []byte) (*Replay, error) {
	if len(snapshot) == 0 {
		return &Replay{format: wire.Current}, nil
	}
	d := wire.NewDecoder(snapshot)
	v, err := readSnapshot(ctx, d)
	if err != nil {
		return nil, err
	}
	return &Replay{version: v, format: d.Format}, nil
}

// Outdated reports whether what has been read is in an older format.
func (r *Replay) Outdated() bool { return r.format < wire.Current }

// Add takes the changes of one record, and does not keep its bytes.
func (r *Replay) Add(record []byte) error {
	d := wire.NewDecoder(record)
	d.Format = r.format
	for d.More() {
		if redefines := d.Bool(); redefines {
			s := readSchema(d)
			if err := d.Err(); err != nil {
				return err
			}
			r.format = d.Format
			if err := r.redefine(s); err != nil {
				return err
			}
		}
		if r.version == nil {
			d.Fail(errUndefined)
			break
		}
		readOps(d, r.version.Schema, &r.pending)
	}
	return d.Err()
}

// Version returns the result of the records so far, which must all have been added without error.
func (r *Replay) Version() (*state.Version, error) {
	if r.version == nil {
		return nil, errUndefined
	}
	v, err := r.version.Apply(r.pending)
	if err != nil {
		return nil, err
	}
	r.version = v
	r.Weight += r.pending.Weight()
	r.pending = state.Change{}
	return v, nil
}

func (r *Replay) redefine(s *schema.Schema) error {
	if r.version == nil {
		r.version = state.Empty(s)
		return nil
	}
	v, err := r.Version()
	if err != nil {
		return err
	}
	r.version, err = v.Redefine(s)
	return err
}
