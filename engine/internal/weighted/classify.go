package weighted

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/index"
)

const (
	// maxSets is the most stored answers that are classified by their sets. Each may need a bit of a group.
	maxSets = 64
	// setRowsPerLookup is about how many rows can be read from sets in the time of one row's lookup.
	setRowsPerLookup = 64
)

// classifyAnswers groups a node's rows by their stored answers to a measure. answersOf returns those of a group.
func classifyAnswers(n *match.Node, m *harmony.Measure) (c classifier, answersOf func(group uint64) []storedAnswer) {
	if len(m.Fields) == 1 && m.Fields[0].Tags().Column() != nil {
		f := &m.Fields[0]
		c = classifierOf(f.Tags().Postings().Values.Rows()+1, f.Tags().Column().GatherAscending)
		return c, func(group uint64) []storedAnswer { return []storedAnswer{{f, uint32(group - 1)}} }
	}
	if sets, worthwhile := setsOf(n, m); worthwhile {
		return sets.classifier(), sets.answersOf
	}
	combined := &combinations{env: n.Env(), fields: m.Fields, groups: map[string]uint64{}}
	return classifierOf(0, combined.classify), func(group uint64) []storedAnswer { return combined.answers[group] }
}

// answerSets classify rows by marking the members of each stored answer's set. If nobody can have given two
// answers, a group is the index of one. Otherwise it has a bit for each.
type answerSets struct {
	answers   []storedAnswer
	sets      []index.Set
	exclusive bool
}

func setsOf(n *match.Node, m *harmony.Measure) (s answerSets, worthwhile bool) {
	rows := 0
	for i := range m.Fields {
		f := &m.Fields[i]
		postings := f.Tags().Postings()
		if len(s.sets)+postings.Values.Rows() > maxSets {
			return s, false
		}
		for code := range uint32(postings.Values.Rows()) {
			s.answers = append(s.answers, storedAnswer{f, code})
			s.sets = append(s.sets, postings.Set(code))
			rows += postings.Set(code).Len()
		}
	}
	s.exclusive = len(m.Fields) == 1 && !m.Fields[0].Tags().MultiValued()
	if force := n.Env().Force; force != exec.Auto {
		return s, force != exec.Pick
	}
	return s, rows < n.Count()*setRowsPerLookup
}

func (s answerSets) classifier() classifier {
	c := classifier{start: s.start}
	if s.exclusive {
		c.groups = len(s.sets)
	} else if len(s.sets) < bits.Len(maxBuckets) {
		c.groups = 1 << len(s.sets)
	}
	return c
}

func (s answerSets) start() classifyFunc {
	labels := new(index.Labels)
	var space []uint32
	return func(dst []uint64, rows []uint32) []uint64 {
		if s.exclusive {
			clear(labels[:])
			for i := 1; i < len(s.sets); i++ {
				s.sets[i].Label(labels, rows[0], uint8(i), &space)
			}
			return readLabels(dst, rows, labels)
		}

		// A label has the bits of eight sets.
		dst = resized(dst, rows)
		clear(dst)
		for first := 0; first < len(s.sets); first += 8 {
			clear(labels[:])
			for bit, set := range s.sets[first:min(first+8, len(s.sets))] {
				set.Label(labels, rows[0], 1<<bit, &space)
			}
			for i, row := range rows {
				dst[i] |= uint64(labels[row%index.LabelRows]) << first
			}
		}
		return dst
	}
}

func readLabels(dst []uint64, rows []uint32, labels *index.Labels) []uint64 {
	dst = resized(dst, rows)
	for i, row := range rows {
		dst[i] = uint64(labels[row%index.LabelRows])
	}
	return dst
}

func (s answerSets) answersOf(group uint64) (given []storedAnswer) {
	if s.exclusive {
		return s.answers[group : group+1]
	}
	for ; group != 0; group &= group - 1 {
		given = append(given, s.answers[bits.TrailingZeros64(group)])
	}
	return given
}

// combinations look up the answers of each row, and give a number to each combination that they meet.
type combinations struct {
	env     *exec.Env
	fields  []field.Field
	groups  map[string]uint64 // by the encoding of the answers
	answers [][]storedAnswer  // by group
}

func (c *combinations) classify(dst []uint64, rows []uint32) []uint64 {
	dst = resized(dst, rows)
	var given []storedAnswer
	var codes []uint32
	var key []byte
	for i := range rows {
		given = given[:0]
		key = key[:0]
		for position := range c.fields {
			f := &c.fields[position]
			codes = f.Tags().AppendCodes(codes[:0], rows[i:i+1])
			for _, code := range codes {
				given = append(given, storedAnswer{f, code})
				key = binary.LittleEndian.AppendUint64(key, uint64(position)<<32|uint64(code))
			}
		}
		group, met := c.groups[string(key)]
		if !met {
			c.env.Reserve(exec.ValueBytes + 3*len(key))
			group = uint64(len(c.answers))
			c.groups[string(key)] = group
			c.answers = append(c.answers, slices.Clone(given))
		}
		dst[i] = group
	}
	return dst
}
