// Package codec turns versions into snapshots and changes into log records, and back. Each field writes
// its own content. docs/format.md describes the bytes.
//
// Decoders check all that they read: whatever they accept is a consistent version or a valid change. The one
// exception is whether a text's trigrams are those of the text, which is left to the checksums.
package codec

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/bulk"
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
	var sizes wire.Encoder
	for _, f := range v.Fields {
		start := w.Offset()
		w.Bool(f.Unbuilt)
		writing := w.Continue()
		if writing && !f.Unbuilt {
			f.Index.Write(w, &v.IDs)
		}
		sizes.Count(w.Offset() - start)
	}
	writeLinks(w, v.Links)
	writeMetadata(&w.Encoder, v.Metadata)
	writeCounters(w, v)
	w.Trailer(sizes)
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
	ids := d.Renumbered()
	if err := d.Err(); err != nil {
		return nil, err
	}
	v := state.WithIDs(s, ids)
	v.Built = built
	if err := readFields(ctx, d, v); err != nil {
		return nil, err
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

// readFields reads several fields at once, which the sizes in the trailer allow. Format 1 has none.
func readFields(ctx context.Context, d *wire.Decoder, v *state.Version) error {
	if d.Format == wire.Format1 {
		for i := range v.Fields {
			if err := readField(ctx, d, &v.Fields[i], &v.IDs); err != nil {
				return err
			}
		}
		return nil
	}

	sizes := d.Trailer()
	sections := make([]*wire.Decoder, len(v.Fields))
	for i := range sections {
		sections[i] = d.Section(sizes.Below(math.MaxInt))
	}
	if err := cmp.Or(d.Err(), sizes.End()); err != nil {
		return err
	}
	// The largest start first, so that they do not end up running alone.
	bySize := bulk.Sequence(len(sections))
	slices.SortFunc(bySize, func(a, b uint32) int { return cmp.Compare(sections[b].Len(), sections[a].Len()) })
	return state.InParallel(len(sections), func(turn int) error {
		i := bySize[turn]
		if err := readField(ctx, sections[i], &v.Fields[i], &v.IDs); err != nil {
			return err
		}
		return sections[i].End()
	})
}

func readField(ctx context.Context, d *wire.Decoder, f *state.Field, ids *sorted.Keys) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	f.Unbuilt = d.Bool()
	if f.Unbuilt {
		f.Index = f.Kind.Empty(f.Def)
		return nil
	}
	f.Index, err = f.Kind.Read(ctx, f.Def, d, ids)
	if err != nil {
		return fmt.Errorf("field %q: %w", f.Name, err)
	}
	return nil
}
