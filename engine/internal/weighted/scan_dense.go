package weighted

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
)

const (
	// maxBuckets keeps the buckets of one goroutine in its processor's cache.
	maxBuckets = 1 << 14
	// maxStripeRows is how many squares of 106 bits fit in a sum of 128.
	maxStripeRows = 1 << 22
	// minStripeRows is how many respondents are worth a goroutine.
	minStripeRows = 1 << 16

	// The layout of a float64.
	fractionBits = 52
	exponentMask = 0x7ff
	exponentBias = 1023
)

// A denseScan is a faster scan for when the groups are few and all weights are known to be valid.
//
// Weights that have the same exponent can be added as integers. So it keeps a bucket for each exponent in each
// cell, and scales the buckets only at the end. The result is exactly that of runSparse.
type denseScan struct {
	scan
	// Each cell has so many buckets. The first is for weights of 0, and the rest for the exponents above lowest.
	exponents int
	lowest    int
}

// A bucket adds up the mantissas of weights, and their squares, in 128 bits.
type bucket struct {
	weightLow, weightHigh   uint64
	squaresLow, squaresHigh uint64
}

// The mantissas need few bits of weightHigh, so the count is kept in its upper half. That saves a write for each row.
const (
	countShift = 32
	countUnit  = 1 << countShift
)

func exponentOf(floatBits uint64) int { return int(floatBits >> fractionBits & exponentMask) }

// dense returns the scan as a denseScan, if it can be one.
func (s scan) dense() (d denseScan, fits bool) {
	least, greatest, valid := s.weights.extremes(s.env)
	if !valid || s.numbers != nil {
		return d, false
	}
	d = denseScan{scan: s, lowest: exponentOf(math.Float64bits(least)) - 1}
	d.exponents = exponentOf(math.Float64bits(greatest)) - d.lowest + 1
	first, second := s.sides[0].groups, s.sides[1].groups
	return d, first > 0 && second > 0 && first <= maxBuckets/d.exponents/second
}

func (d denseScan) run() cells {
	first, last := d.rows.Bounds()
	span := int(last-first) + 1
	workers := min(runtime.GOMAXPROCS(0), 1+d.rows.Len()/minStripeRows)
	stripeRows := min(maxStripeRows, (span+workers-1)/workers)

	stripes := make([][]bucket, (span+stripeRows-1)/stripeRows)
	add := func(i int) {
		end := min((i+1)*stripeRows, span)
		stripes[i] = d.addStripe(first+uint32(i*stripeRows), first+uint32(end-1))
	}
	var others sync.WaitGroup
	for i := 1; i < len(stripes); i++ {
		others.Go(func() { add(i) })
	}
	add(0)
	others.Wait()

	all := cells{}
	for _, buckets := range stripes {
		d.addToCells(all, buckets)
	}
	return all
}

// addStripe returns the buckets of the rows in [first, last].
func (d denseScan) addStripe(first, last uint32) []bucket {
	buckets := make([]bucket, d.sides[0].groups*d.sides[1].groups*d.exponents)
	for b := range d.batches(first, last) {
		addBatch(buckets, b, d.sides[1].groups, d.exponents, d.lowest)
	}
	return buckets
}

func addBatch(buckets []bucket, b *batch, columns, exponents, lowest int) {
	rowGroups := b.groups[0][:len(b.weights)]
	columnGroups := b.groups[1][:len(b.weights)]
	for i, weight := range b.weights { // The score of a float that is not negative has its bits, sign aside.
		cell := int(rowGroups[i])*columns + int(columnGroups[i])
		into := &buckets[cell*exponents+max(exponentOf(weight)-lowest, 0)]
		mantissa := weight&(1<<fractionBits-1) | 1<<fractionBits

		low, carry := bits.Add64(into.weightLow, mantissa, 0)
		high, _ := bits.Add64(into.weightHigh, countUnit, carry)
		into.weightLow, into.weightHigh = low, high

		high, low = bits.Mul64(mantissa, mantissa)
		low, carry = bits.Add64(into.squaresLow, low, 0)
		high, _ = bits.Add64(into.squaresHigh, high, carry)
		into.squaresLow, into.squaresHigh = low, high
	}
}

func (d denseScan) addToCells(all cells, buckets []bucket) {
	columns := d.sides[1].groups
	for i, b := range buckets {
		if b.weightHigh == 0 {
			continue
		}
		cell := i / d.exponents
		c := all.at(d.env, [2]uint64{uint64(cell / columns), uint64(cell % columns)})
		count := int(b.weightHigh >> countShift)
		c.count += count
		if above := i % d.exponents; above > 0 {
			c.size += count
			scale := d.lowest + above - exponentBias - fractionBits
			c.weight.AddScaled(b.weightHigh%countUnit, b.weightLow, scale)
			c.squares.AddScaled(b.squaresHigh, b.squaresLow, 2*scale)
		}
	}
}
