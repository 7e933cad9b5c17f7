package state

import (
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A gramTable collects the rows of each trigram, from texts given in order of row.
//
// Appending each row straight to its trigram's list would miss the processor's cache every time.
// Rows wait instead, and are sorted by trigram a batch at a time, in space that stays in the cache.
type gramTable struct {
	grams  []sorted.Key // by place, as are rows and seen
	rows   [][]uint32
	seen   []gramSeen
	places map[uint64]uint32
	recent [1 << recentBits]uint32 // places by a hash of their trigram, tried before the map

	waiting []posting
	touched []uint32 // the places that have rows waiting
	sorted  []uint32
}

const (
	recentBits    = 16
	batchPostings = 1 << 17
)

type gramSeen struct {
	gram    uint64
	nextRow uint32 // one past the last row that had it
	waiting uint32
}

type posting struct{ place, row uint32 }

func (t *gramTable) add(grams []uint64, row uint32) {
	for _, gram := range grams {
		place := t.place(gram)
		if s := &t.seen[place]; s.nextRow <= row {
			if s.nextRow, s.waiting = row+1, s.waiting+1; s.waiting == 1 {
				t.touched = append(t.touched, place)
			}
			t.waiting = append(t.waiting, posting{place, row})
		}
	}
	if len(t.waiting) >= batchPostings {
		t.flush()
	}
}

func (t *gramTable) place(gram uint64) uint32 {
	recent := &t.recent[gram*0x9e3779b97f4a7c15>>(64-recentBits)]
	if int(*recent) < len(t.seen) && t.seen[*recent].gram == gram {
		return *recent
	}
	place, known := t.places[gram]
	if !known {
		place = uint32(len(t.grams))
		t.places[gram], t.grams = place, append(t.grams, sorted.Key{N: gram})
		t.rows, t.seen = append(t.rows, nil), append(t.seen, gramSeen{gram: gram})
	}
	*recent = place
	return place
}

// flush moves the waiting rows to their lists, by a counting sort.
func (t *gramTable) flush() {
	var start uint32
	for _, place := range t.touched {
		s := &t.seen[place]
		s.waiting, start = start, start+s.waiting
	}
	t.sorted = slices.Grow(t.sorted[:0], len(t.waiting))[:len(t.waiting)]
	for _, p := range t.waiting {
		next := &t.seen[p.place].waiting
		t.sorted[*next] = p.row
		*next++
	}
	start = 0
	for _, place := range t.touched {
		s, rows := &t.seen[place], t.rows[place]
		more := t.sorted[start:s.waiting]
		if len(rows)+len(more) > cap(rows) {
			rows = slices.Grow(rows, len(rows)+len(more)) // append would grow by a quarter, and copy far more
		}
		t.rows[place], start, s.waiting = append(rows, more...), s.waiting, 0
	}
	t.waiting, t.touched = t.waiting[:0], t.touched[:0]
}
