package state

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// NextExpiry returns a time before which no score changes by itself, if any ever does. v may be nil.
func (v *Version) NextExpiry() (at int64, found bool) {
	if v == nil || !v.HasCounters() {
		return 0, false
	}
	for f := range v.Counters() {
		if next, expires := f.Counter().NextExpiry(); expires && (!found || next < at) {
			at = next
			found = true
		}
	}
	return at, found
}

// ExpiringRows returns the rows whose scores may have changed by a time. They may repeat.
func (v *Version) ExpiringRows(now int64) []uint32 {
	if at, found := v.NextExpiry(); !found || at > now {
		return nil
	}
	var rows []uint32
	for f := range v.Counters() {
		rows = f.Counter().AppendExpiring(rows, &v.IDs, now)
	}
	return rows
}

// Advance moves the draft's time forward, if that is later, and expires its counters.
func (d *Draft) Advance(now int64) {
	if now <= d.next.Now {
		return
	}
	d.next.Now = now
	if at, found := d.next.NextExpiry(); !found || at > now {
		return
	}
	d.ownFields()
	for f := range d.next.Counters() {
		if at, found := f.Counter().NextExpiry(); found && at <= now {
			f.Index = f.Index.Clone()
			f.Counter().Expire(d.edit, &d.next.IDs, d.next.expiringIn(f, now), now)
		}
	}
}

// expiringIn returns one counter's expiring rows in order, since neighbouring rows share their pages.
func (v *Version) expiringIn(f *Field, now int64) []uint32 {
	rows := f.Counter().AppendExpiring(nil, &v.IDs, now)
	slices.Sort(rows)
	return rows
}

// CountExpiring returns the length of ExpiringRows, at little cost.
func (v *Version) CountExpiring(now int64) (rows int) {
	if at, found := v.NextExpiry(); !found || at > now {
		return 0
	}
	for f := range v.Counters() {
		rows += f.Counter().CountExpiring(&v.IDs, now)
	}
	return rows
}

// An Expiry does what [Draft.Advance] does, a little at a time, so that other writes can go on in between.
// Like a draft, it must not be worked on while another draft of the collection is.
type Expiry struct {
	base *Version
	now  int64
	edit *index.Edit

	counters []field.Counter // clones, in the order of base.Counters
	left     [][]uint32      // for each, the rows that have yet to expire
}

// BeginExpiry starts to advance the version to a time.
func (v *Version) BeginExpiry(now int64) *Expiry {
	e := &Expiry{base: v, now: now, edit: new(index.Edit)}
	for f := range v.Counters() {
		e.counters = append(e.counters, f.Index.Clone().(field.Counter))
		e.left = append(e.left, v.expiringIn(f, now))
	}
	return e
}

// Step expires up to so many rows, and reports whether there were any.
func (e *Expiry) Step(rows int) bool {
	for i, left := range e.left {
		if n := min(rows, len(left)); n > 0 {
			e.counters[i].Expire(e.edit, &e.base.IDs, left[:n], e.now)
			e.left[i] = left[n:]
			return true
		}
	}
	return false
}

// Finish returns a later version at the expiry's time, once every step is done. That version has the same
// schema and rows, but for the ids whose events have been written since.
func (e *Expiry) Finish(later *Version, written []sorted.Key) *Version {
	d := later.Draft()
	d.ownFields()
	d.next.Now = max(later.Now, e.now)
	counters := e.counters
	for f := range d.next.Counters() {
		counters[0].CatchUp(e.edit, &e.base.IDs, f.Counter(), d.next.items(), written)
		f.Index = counters[0]
		counters = counters[1:]
	}
	e.edit.Done()
	return d.Commit()
}
