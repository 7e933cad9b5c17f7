package codec

import (
	"context"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// maxListedRows is the size up to which a set is stored as a list. Roaring's headers would cost
// such a set more than its rows.
const maxListedRows = 512

// WriteSnapshot writes a version. It renumbers the rows in order of id, so a restored collection is
// as compact as a rebuilt one, and equal content gives equal bytes. Nothing that can be derived is
// written, which leaves the layout in memory free to change.
func WriteSnapshot(ctx context.Context, w io.Writer, v *state.Version) error {
	s := snapshotWriter{ctx: ctx, w: w}
	s.schema(v.Schema)
	if s.bool(!v.Built.IsZero()); !v.Built.IsZero() {
		s.int(v.Built.UnixMicro())
	}
	s.renumber(&v.IDs)
	for _, f := range v.Fields {
		switch s.bool(f.Unbuilt); {
		case f.Unbuilt:
		case f.Kind.Scored():
			s.scores(&f.Scores, &v.IDs)
		case f.Kind == schema.Text:
			s.texts(&f.Text, &v.IDs)
		case f.Kind == schema.Dynamic:
			s.names(&f.Names)
		default:
			s.tags(&f.Tags)
		}
	}
	s.links(v.Links)
	s.flush(0)
	return s.err
}

type snapshotWriter struct {
	encoder
	ctx context.Context
	w   io.Writer // or nil, to keep everything in the encoder
	err error

	renumbered []uint32 // by row
	rows       []uint32
	sorter     index.Scratch
}

// flush passes on what is encoded once there is enough, and reports whether to go on.
func (s *snapshotWriter) flush(enough int) bool {
	if s.err == nil && s.w != nil && len(s.encoder) >= enough {
		if s.err = s.ctx.Err(); s.err == nil {
			_, s.err = s.w.Write(s.encoder)
		}
		s.encoder = s.encoder[:0]
	}
	return s.err == nil
}

const flushBytes = 64 << 10

// keys writes the keys in order, each followed by whatever after writes for its row.
func (s *snapshotWriter) keys(keys *sorted.Keys, after func(row uint32)) {
	s.count(keys.Len())
	previous := uint64(signBit)
	for row := range state.InOrder(keys) {
		key := keys.Key(row)
		s.key(key, previous)
		previous = key.N
		if after(row); !s.flush(flushBytes) {
			return
		}
	}
}

// renumber writes the keys, whose places in that list stand for their rows from now on.
func (s *snapshotWriter) renumber(keys *sorted.Keys) {
	s.renumbered = make([]uint32, keys.Rows())
	next := uint32(0)
	s.keys(keys, func(row uint32) {
		s.renumbered[row] = next
		next++
	})
}

func (s *snapshotWriter) tags(tags *state.Tags) {
	s.keys(&tags.Values, func(number uint32) { s.set(tags.Set(number)) })
}

func (s *snapshotWriter) names(names *state.Names) {
	s.count(names.Len())
	for f := range names.All {
		s.string(f.Name)
	}
	for f := range names.All {
		if s.tags(&f.Tags); s.err != nil {
			return
		}
	}
}

func (s *snapshotWriter) set(set index.Set) {
	s.rows = set.AppendRows(s.rows[:0])
	for i, row := range s.rows {
		s.rows[i] = s.renumbered[row]
	}
	s.count(len(s.rows))
	if len(s.rows) <= maxListedRows {
		slices.Sort(s.rows)
		next := uint32(0)
		for _, row := range s.rows {
			s.uint(uint64(row - next))
			next = row + 1
		}
		return
	}
	if !slices.IsSorted(s.rows) {
		s.sorter.Reset()
		s.sorter.AddRows(s.rows)
		s.rows = s.sorter.Dense().AppendRows(s.rows[:0])
	}
	bitmap := roaring.BitmapOf(s.rows...)
	bitmap.RunOptimize()
	portable, err := bitmap.ToBytes()
	if err != nil {
		s.err = err
	}
	s.count(len(portable))
	s.encoder = append(s.encoder, portable...)
}

func (s *snapshotWriter) scores(set *sorted.Set, ids *sorted.Keys) {
	s.count(set.Members().Len())
	var scores []uint64
	var previousScore uint64
	var previousRow int64
	set.Order(ids).Scan(sorted.Span{}, false, func(b sorted.Block) bool {
		scores = set.Gather(scores, b.Rows)
		for i, score := range scores {
			row := int64(s.renumbered[b.Rows[i]])
			s.uint(score - previousScore)
			s.int(row - previousRow)
			previousScore, previousRow = score, row
		}
		return s.flush(flushBytes)
	})
}

func (s *snapshotWriter) texts(text *state.Text, ids *sorted.Keys) {
	ids.Order().Scan(sorted.Span{}, false, func(b sorted.Block) bool {
		for _, row := range b.Rows {
			s.string(text.Get(row))
		}
		return s.flush(flushBytes)
	})
}
