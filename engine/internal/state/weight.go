package state

import "github.com/shortlist/shortlist/engine/internal/link"

// A weight measures the work of a restore, in units of replaying one value from the log. Comparing the
// weight of a log with that of a version tells when a new snapshot would make the restore faster.
const (
	// snapshotValuesPerUnit is about how many values are read from a snapshot in the time of replaying one.
	snapshotValuesPerUnit = 32
	// bytesPerUnit adds weight for a long value, which in a text means many trigrams.
	bytesPerUnit = 8
	// valuesPerHistory is about what one item's events cost to read, check and score.
	valuesPerHistory = 16
	// valuesPerEdge counts an edge once for each direction in which it is stored.
	valuesPerEdge = 2
)

// Weight returns the work of reading the version from a snapshot.
func (v *Version) Weight() int {
	values := v.Live.Len() * (1 + len(v.Fields))
	for i := range v.Fields {
		if group := v.Fields[i].Group(); group != nil {
			values += group.Cells()
		}
		if v.Fields[i].Kind.Counter {
			values += valuesPerHistory * v.Live.Len()
		}
	}
	for _, set := range v.Links {
		values += valuesPerEdge*set.Len() + set.Nodes.Len() + set.Markers.Readers.Len()
	}
	return values / snapshotValuesPerUnit
}

// Weight returns the work of replaying the change.
func (c *Change) Weight() int {
	weight := len(c.Ops) + len(c.Metadata)
	for i := range c.Ops {
		for _, cell := range c.Ops[i].Cells {
			weight += 1 + len(cell.Value.S)/bytesPerUnit
		}
		weight += len(c.Ops[i].Named)
	}
	for i := range c.Links {
		op := &c.Links[i]
		if op.Kind == link.Replace {
			weight += op.Graph.Nodes.Len() + op.Graph.Len()/snapshotValuesPerUnit
		} else {
			weight += valuesPerEdge * (1 + len(op.To))
		}
	}
	return weight
}
