// Package collect gathers a page of rows. It alone applies a query's offset and limit.
package collect

import "github.com/shortlist/shortlist/engine/internal/exec"

// A Collector takes matches in order. It skips the first of them, keeps the next, and is then full.
// Several plans may fill one collector, each going on from where the last one stopped.
type Collector struct {
	rows []uint32
	skip int // matches still to pass over
	want int // matches still to keep, after those

	candidates []candidate // working space for AddBest
}

// New returns an empty collector that is valid until the query ends.
func New(env *exec.Env, offset, limit int) *Collector {
	c := exec.Alloc[Collector](env)
	c.Restart(offset, limit)
	return c
}

// Restart empties the collector, and gives it a new offset and limit.
func (c *Collector) Restart(offset, limit int) {
	c.rows = c.rows[:0]
	c.skip = offset
	c.want = limit
}

// Reset implements [exec.Reusable].
func (c *Collector) Reset() { c.Restart(0, 0) }

// Rows returns the rows that were kept. They are valid until the collector next changes.
func (c *Collector) Rows() []uint32 { return c.rows }

// Offset returns how many matches are still to be skipped.
func (c *Collector) Offset() int { return c.skip }

// Limit returns how many matches are still to be kept, after those.
func (c *Collector) Limit() int { return c.want }

// Needed returns how many more matches would fill the collector. It is a float, for use in costs.
func (c *Collector) Needed() float64 { return float64(c.skip) + float64(c.want) }

// Full reports whether the collector takes no more rows.
func (c *Collector) Full() bool { return c.want == 0 }

// ExpectAtMost lowers the limit to what so many matches can fill, which lets a plan stop at the last one.
func (c *Collector) ExpectAtMost(matches int) {
	c.want = max(0, min(c.want, matches-c.skip))
}

// Add takes the next matches, which are in order.
func (c *Collector) Add(rows []uint32) {
	skipped := min(c.skip, len(rows))
	c.skip -= skipped
	rows = rows[skipped:]

	kept := min(c.want, len(rows))
	c.want -= kept
	c.rows = append(c.rows, rows[:kept]...)
}

// Skip passes over the next matches without seeing them, if they all lie before the page. It reports
// whether they do. So no count, not even one that a stopped query cut short, takes the offset below zero.
func (c *Collector) Skip(matches int) bool {
	if matches > c.skip {
		return false
	}
	c.skip -= matches
	return true
}

// A Mark is a collector's state at one moment.
type Mark struct {
	rows, skip, want int
}

// Mark returns the present state, to come back to if a plan is given up.
func (c *Collector) Mark() Mark { return Mark{rows: len(c.rows), skip: c.skip, want: c.want} }

// Since returns the rows that were kept after a mark. They are valid until the collector next changes.
func (c *Collector) Since(m Mark) []uint32 { return c.rows[m.rows:] }

// Rollback undoes everything after a mark.
func (c *Collector) Rollback(m Mark) {
	c.rows = c.rows[:m.rows]
	c.skip = m.skip
	c.want = m.want
}
