// Package codec turns versions into snapshots and changes into log records, and back. Each field writes
// its own content. docs/format.md describes the bytes.
//
// Decoders check all that they read: whatever they accept is a consistent version or a valid change.
package codec

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// WriteSnapshot writes a version. It renumbers the rows in order of id, so a restored collection is as
// compact as a rebuilt one, and equal content gives equal bytes.
func WriteSnapshot(ctx context.Context, out io.Writer, v *state.Version) error {
	w := wire.NewWriter(ctx, out)
	writeSchema(&w.Encoder, v.Schema)
	w.Bool(!v.Built.IsZero())
	if !v.Built.IsZero() {
		w.Int(v.Built.UnixMicro())
	}
	w.Renumber(&v.IDs)
	for _, f := range v.Fields {
		w.Bool(f.Unbuilt)
		writing := w.Continue()
		if writing && !f.Unbuilt {
			f.Index.Write(w, &v.IDs)
		}
	}
	writeLinks(w, v.Links)
	writeMetadata(&w.Encoder, v.Metadata)
	writeCounters(w, v)
	return w.Flush()
}

// ReadSnapshot restores a version, which does not refer to the snapshot's bytes.
func ReadSnapshot(ctx context.Context, snapshot []byte) (*state.Version, error) {
	return readSnapshot(ctx, wire.NewDecoder(snapshot))
}

func readSnapshot(ctx context.Context, d *wire.Decoder) (*state.Version, error) {
	s := readSchema(d)
	var built time.Time
	if d.Bool() {
		built = time.UnixMicro(d.Int())
	}
	ids := d.Keys(nil)
	if err := d.Err(); err != nil {
		return nil, err
	}
	v, err := state.WithIDs(s, ids)
	if err != nil {
		return nil, err
	}
	v.Built = built

	for i := range v.Fields {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f := &v.Fields[i]
		if err := readField(ctx, d, f, &v.IDs); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	links := readLinks(d)
	v.Metadata = v.Metadata.After(readMetadata(d))
	if err := readCounters(ctx, d, v); err != nil {
		return nil, err
	}
	if err := d.End(); err != nil {
		return nil, err
	}
	if d.Format < wire.Current {
		upgradeLinks(links)
	}
	v.AdoptLinks(links)
	return v, nil
}

func readField(ctx context.Context, d *wire.Decoder, f *state.Field, ids *sorted.Keys) (err error) {
	f.Unbuilt = d.Bool()
	if f.Unbuilt {
		f.Index = f.Kind.Empty(f.Def)
		return nil
	}
	f.Index, err = f.Kind.Read(ctx, f.Def, d, ids)
	return err
}
