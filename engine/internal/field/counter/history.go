package counter

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// A history is one item's events. It is held and saved as text, which is empty if there are none:
//
//	history = decay..., series...                  as its layout lists them
//	decay   = 8 bytes of mantissa, int exponent
//	series  = uint magnitude, string buckets
//	buckets = (int fall in step, int sum)...       newest first, from step 0; no sum is 0
//
// A series' magnitude adds up its sums without their signs. It fits in 63 bits, so no window can overflow
// whichever steps expire. Newest comes first, because that is where events usually arrive.
type history struct {
	decays []decaySum
	series [][]bucket
}

// A bucket is the sum of the events in one step.
type bucket struct {
	step, sum int64
}

// maxHistoryBytes bounds what events far apart in the future can take. A step takes 2 to 4 bytes.
const maxHistoryBytes = 1 << 20

var (
	errOverflow = errors.New("the amounts overflow 64 bits")
	errTooLong  = fault.Limit("the item's events take more than the limit of %d bytes, because they are in too many steps", maxHistoryBytes)
)

// add returns a sum, and whether it and its negative fit.
func add(a, b int64) (sum int64, fits bool) {
	sum = a + b
	return sum, (sum > a) == (b > 0) && sum != math.MinInt64
}

func abs(n int64) uint64 { return uint64(max(n, -n)) }

// A reader reads varints from text. Unlike a wire.Decoder it needs no copy of the text.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) uint() (n uint64) {
	for i := range min(len(r.rest), binary.MaxVarintLen64) {
		b := r.rest[i]
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			r.rest = r.rest[i+1:]
			return n
		}
	}
	*r = reader{failed: true}
	return 0
}

func (r *reader) int() int64 {
	n := r.uint()
	return int64(n>>1) ^ -int64(n&1)
}

func (r *reader) bytes(length uint64) string {
	if length > uint64(len(r.rest)) {
		*r = reader{failed: true}
		return ""
	}
	taken := r.rest[:length]
	r.rest = r.rest[length:]
	return taken
}

// decay and series read an empty history as zeros.

func (r *reader) decay() decaySum {
	var mantissa [8]byte
	copy(mantissa[:], r.bytes(8))
	return decaySum{mantissa: math.Float64frombits(binary.BigEndian.Uint64(mantissa[:])), exponent: r.int()}
}

func (r *reader) series() (magnitude uint64, buckets reader) {
	magnitude = r.uint()
	return magnitude, reader{rest: r.bytes(r.uint())}
}

// bucket reads the one that follows a step.
func (r *reader) bucket(previous int64) bucket {
	b := bucket{step: previous - r.int()}
	b.sum = r.int()
	return b
}

func appendDecay(dst []byte, s decaySum) []byte {
	return binary.AppendVarint(binary.BigEndian.AppendUint64(dst, math.Float64bits(s.mantissa)), s.exponent)
}

func appendBucket(dst []byte, previous int64, b bucket) []byte {
	return binary.AppendVarint(binary.AppendVarint(dst, previous-b.step), b.sum)
}

// decode fills h from text in a layout, and reuses its space.
func (h *history) decode(l *layout, text string) {
	r := reader{rest: text}
	h.decays = h.decays[:0]
	for range l.halfLives {
		h.decays = append(h.decays, r.decay())
	}
	h.series = slices.Grow(h.series[:0], len(l.series))[:len(l.series)]
	for i := range h.series {
		h.series[i] = h.series[i][:0]
		var b bucket
		for _, buckets := r.series(); buckets.rest != ""; {
			b = buckets.bucket(b.step)
			h.series[i] = append(h.series[i], b)
		}
	}
}

// encode returns the history's text, in the space of dst.
func (h *history) encode(dst []byte) ([]byte, error) {
	dst = dst[:0]
	empty := true
	for _, s := range h.decays {
		dst = appendDecay(dst, s)
		empty = empty && s.mantissa == 0
	}
	for _, buckets := range h.series {
		start := len(dst)
		var magnitude uint64
		var previous int64
		for _, b := range buckets {
			dst = appendBucket(dst, previous, b)
			previous = b.step
			magnitude += abs(b.sum)
			if magnitude > math.MaxInt64 {
				return nil, errOverflow
			}
		}
		var header [2 * binary.MaxVarintLen64]byte
		dst = slices.Insert(dst, start, appendSeriesHeader(header[:0], magnitude, len(dst)-start)...)
		empty = empty && len(buckets) == 0
	}
	return finish(dst, empty)
}

func appendSeriesHeader(dst []byte, magnitude uint64, length int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, magnitude), uint64(length))
}

func finish(text []byte, empty bool) ([]byte, error) {
	if empty {
		return text[:0], nil
	}
	if len(text) > maxHistoryBytes {
		return nil, errTooLong
	}
	return text, nil
}

// check refuses text that encode could not have made.
func (l *layout) check(text string) error {
	var h history
	h.decode(l, text)
	for _, s := range h.decays {
		size := math.Abs(s.mantissa)
		isNormal := size >= 0.5 && size < 1 && abs(s.exponent) <= lastTime
		if !isNormal && s != (decaySum{}) {
			return errMalformed
		}
	}
	for i, buckets := range h.series {
		step := l.series[i].step
		newer := lastTime/step + 1
		for _, b := range buckets {
			if b.step >= newer || b.step < floorDiv(firstTime, step) || b.sum == 0 {
				return errMalformed
			}
			newer = b.step
		}
	}
	if again, err := h.encode(nil); err != nil || string(again) != text {
		return errMalformed
	}
	return nil
}

// record returns a history's text with one more event, in the space of dst. It copies the buckets that it
// need not read, so a long history costs little more than a short one.
func (l *layout) record(dst []byte, text string, e event, now int64) ([]byte, error) {
	dst = dst[:0]
	r := reader{rest: text}
	empty := true
	for _, halfLife := range l.halfLives {
		s := r.decay().plus(e, halfLife)
		dst = appendDecay(dst, s)
		empty = empty && s.mantissa == 0
	}
	for _, series := range l.series {
		magnitude, buckets := r.series()
		added := bucket{step: floorDiv(e.at, series.step), sum: e.amount}
		if added.step < series.firstStep(now) {
			added.sum = 0
		}
		var err error
		dst, magnitude, err = appendSeriesWith(dst, magnitude, buckets.rest, added)
		if err != nil {
			return nil, err
		}
		empty = empty && magnitude == 0
	}
	return finish(dst, empty)
}

// appendSeriesWith appends a series with a bucket added to it, and returns its new magnitude.
func appendSeriesWith(dst []byte, magnitude uint64, buckets string, added bucket) ([]byte, uint64, error) {
	// Find the place: after the newer buckets, and before the first older one.
	newer := ""
	var previous, replacedSum int64
	var older bucket // its sum is 0 if there is none
	r := reader{rest: buckets}
	for b := (bucket{}); r.rest != "" && older.sum == 0; {
		b = r.bucket(b.step)
		switch {
		case b.step > added.step:
			newer = buckets[:len(buckets)-len(r.rest)]
			previous = b.step
		case b.step == added.step:
			replacedSum = b.sum
		default:
			older = b
		}
	}

	sum, fits := add(replacedSum, added.sum)
	magnitude = magnitude - abs(replacedSum) + abs(sum)
	if !fits || magnitude > math.MaxInt64 {
		return nil, 0, errOverflow
	}
	var space [4 * binary.MaxVarintLen64]byte
	middle := space[:0]
	if sum != 0 {
		middle = appendBucket(middle, previous, bucket{step: added.step, sum: sum})
		previous = added.step
	}
	if older.sum != 0 {
		middle = appendBucket(middle, previous, older) // Its fall is now from another step.
	}

	dst = appendSeriesHeader(dst, magnitude, len(newer)+len(middle)+len(r.rest))
	dst = append(dst, newer...)
	dst = append(dst, middle...)
	return append(dst, r.rest...), magnitude, nil
}

// trim drops the steps that have left every window.
func (h *history) trim(l *layout, now int64) {
	for i, series := range l.series {
		h.series[i] = within(h.series[i], series, now)
	}
}

// within returns those of a series' buckets that count in a window.
func within(buckets []bucket, w window, now int64) []bucket {
	first := w.firstStep(now)
	end := len(buckets)
	for end > 0 && buckets[end-1].step < first {
		end--
	}
	return buckets[:end]
}
