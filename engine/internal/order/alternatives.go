package order

import (
	"github.com/shortlist/shortlist/engine/internal/match"
)

// An Alternative is one search of an OR.
type Alternative struct {
	Scorer
	// Matches is prepared. Testing rows against it must leave the Env's Values alone.
	Matches *match.Node
}

// AnyOf returns the scorer for the searches of an OR. Each scores only the rows that it matches, and a row has
// the least of their penalties.
func AnyOf(searches []Alternative) Scorer {
	a := &alternatives{searches: searches}
	for _, s := range searches {
		a.scorers = append(a.scorers, s.Scorer)
	}
	return a
}

type alternatives struct {
	scorers
	searches []Alternative

	// Working space.
	matched     []uint32
	own, totals []Score
}

func (a *alternatives) AddScores(dst []Score, rows []uint32) {
	a.totals = append(a.totals[:0], make([]Score, len(rows))...)
	for _, s := range a.searches {
		a.matched = append(a.matched[:0], rows...)
		a.matched = s.Matches.Filter(a.matched, a.matched, true)
		a.own = append(a.own[:0], make([]Score, len(a.matched))...)
		s.AddScores(a.own, a.matched)

		next := 0 // The matched rows are in the order of all the rows.
		for i, row := range rows {
			if next < len(a.matched) && a.matched[next] == row {
				a.totals[i].addAlternative(a.own[next])
				next++
			}
		}
	}
	for i, total := range a.totals {
		dst[i].Add(total)
	}
}

func (s *Score) addAlternative(other Score) {
	s.BM25 += other.BM25
	if !s.Found || other.Penalty < s.Penalty {
		s.Penalty = other.Penalty
	}
	s.Found = s.Found || other.Found
}
