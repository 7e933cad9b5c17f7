package text

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

const (
	// cacheBits sizes the table of recent trigrams, which spares most look-ups in the map.
	cacheBits = 16
	// bufferedPostings is how many postings are sorted at a time. So many stay in the second-level cache.
	bufferedPostings = 1 << 17
)

// An inverter collects the rows of each trigram, from texts that come in order of row.
//
// Appending each row straight to its trigram's list would miss the processor's cache every time. So
// postings are buffered, and sorted by trigram a buffer at a time, in space that stays in the cache.
type inverter struct {
	// A trigram's code is the order in which it was first met.
	codes  map[uint64]uint32
	cache  [1 << cacheBits]uint32 // codes, by a hash of their trigram
	states []trigramState         // by code
	rows   [][]uint32             // by code

	buffer   []posting
	buffered []uint32 // the codes that have postings in the buffer
	sorted   []uint32 // the buffer's rows, grouped by code
}

type trigramState struct {
	trigram uint64
	nextRow uint32 // one past the last row that had the trigram
	// count is how many of its postings are in the buffer. During a flush it is where the next one goes.
	count uint32
}

type posting struct {
	code, row uint32
}

func newInverter() *inverter { return &inverter{codes: map[uint64]uint32{}} }

// add takes the trigrams of a row, which may repeat.
func (v *inverter) add(row uint32, trigrams []uint64) {
	for _, trigram := range trigrams {
		code := v.code(trigram)
		state := &v.states[code]
		if state.nextRow > row {
			continue
		}
		state.nextRow = row + 1
		state.count++
		if state.count == 1 {
			v.buffered = append(v.buffered, code)
		}
		v.buffer = append(v.buffer, posting{code, row})
	}
	if len(v.buffer) >= bufferedPostings {
		v.flush()
	}
}

func (v *inverter) code(trigram uint64) uint32 {
	const goldenRatio = 0x9e3779b97f4a7c15 // for Fibonacci hashing
	cached := &v.cache[trigram*goldenRatio>>(64-cacheBits)]
	if int(*cached) < len(v.states) && v.states[*cached].trigram == trigram {
		return *cached
	}
	code, known := v.codes[trigram]
	if !known {
		code = uint32(len(v.states))
		v.codes[trigram] = code
		v.states = append(v.states, trigramState{trigram: trigram})
		v.rows = append(v.rows, nil)
	}
	*cached = code
	return code
}

// flush moves the buffered rows to their lists, by a counting sort.
func (v *inverter) flush() {
	var start uint32
	for _, code := range v.buffered {
		count := v.states[code].count
		v.states[code].count = start
		start += count
	}

	v.sorted = slices.Grow(v.sorted[:0], len(v.buffer))[:len(v.buffer)]
	for _, p := range v.buffer {
		next := &v.states[p.code].count
		v.sorted[*next] = p.row
		*next++
	}

	start = 0
	for _, code := range v.buffered {
		end := v.states[code].count
		v.rows[code] = appendDoubling(v.rows[code], v.sorted[start:end])
		v.states[code].count = 0
		start = end
	}
	v.buffer = v.buffer[:0]
	v.buffered = v.buffered[:0]
}

// appendDoubling is append, but doubles a full list. append grows a long one by a quarter, and so would
// copy it far more often.
func appendDoubling(rows, more []uint32) []uint32 {
	if len(rows)+len(more) > cap(rows) {
		rows = slices.Grow(rows, len(rows)+len(more))
	}
	return append(rows, more...)
}

// finish returns the postings of all the rows. The inverter must not be used again.
func (v *inverter) finish() (postings.Index, error) {
	v.flush()
	trigrams := make([]sorted.Key, len(v.states))
	for code, state := range v.states {
		trigrams[code].N = state.trigram
	}
	trigrams, codes := bulk.SortDistinct(trigrams)
	sets := make([]index.Set, len(trigrams))
	for i, code := range codes {
		sets[i] = index.Of(v.rows[code])
		v.rows[code] = nil
	}
	return postings.Load(trigrams, sets)
}
