package index

import (
	"bytes"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// A Portable turns sets into Roaring's portable format and back, without listing their rows. It keeps its
// working space between calls, and is for one goroutine. The zero Portable is ready to use.
type Portable struct {
	words   []uint64
	encoded bytes.Buffer
}

// Encode returns the bytes of a set, which are valid until the next call. Equal sets give equal bytes.
func (p *Portable) Encode(s Set) ([]byte, error) {
	var bitmap roaring.Bitmap
	switch {
	case s.bitmap == nil:
		bitmap.AddMany(s.slice)
	case s.bitmap.sparse != nil:
		bitmap.Or(s.bitmap.sparse) // shares the containers
	default:
		p.words = p.words[:0]
		for _, words := range s.bitmap.pages {
			p.words = append(p.words, words[:]...)
		}
		bitmap.FromDense(p.words, false)
	}
	bitmap.RunOptimize()
	p.encoded.Reset()
	_, err := bitmap.WriteTo(&p.encoded)
	return p.encoded.Bytes(), err
}

// Decode returns the set in some bytes, which it does not keep. Every row must be below limit.
func (p *Portable) Decode(data []byte, limit int) (Set, error) {
	var view roaring.Bitmap
	if _, err := view.FromBuffer(data); err != nil {
		return Set{}, err
	}
	// Decoding checks little, and an invalid bitmap can send Roaring into an endless loop.
	if err := view.Validate(); err != nil {
		return Set{}, err
	}
	if view.IsEmpty() {
		return Set{}, nil
	}
	whole := summary{count: int(view.GetCardinality()), first: view.Minimum(), last: view.Maximum()}
	switch {
	case int64(whole.last) >= int64(limit):
		return Set{}, errors.New("a set holds a row that does not exist")
	case whole.count <= maxSliceRows:
		return Of(view.ToArray()), nil
	case whole.hasDensity(denseFrom):
		return Set{bitmap: p.toDense(&view, whole)}, nil
	}
	b := &bitmapSet{Dense: Dense{summary: whole}, sparse: view.Clone()}
	b.freeze()
	return Set{bitmap: b}, nil
}

func (p *Portable) toDense(bitmap *roaring.Bitmap, whole summary) *bitmapSet {
	pages := slices.Repeat([]*page{emptyPage}, int(whole.last/pageRows)+1)
	p.words = append(p.words[:0], make([]uint64, len(pages)*pageWords)...)
	bitmap.WriteDenseTo(p.words)
	for i := int(whole.first / pageRows); i < len(pages); i++ {
		if words := (*page)(p.words[i*pageWords:]); *words != *emptyPage {
			pages[i] = new(*words)
		}
	}
	return &bitmapSet{Dense: Dense{pages: pages, summary: whole}}
}
