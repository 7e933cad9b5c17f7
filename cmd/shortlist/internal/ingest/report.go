package ingest

// A Report says what a load indexed, and what --bad skip left out.
type Report struct {
	Items   int
	Skipped []Skipped // in order of first occurrence

	skippedIndex map[skipReason]int // into Skipped
}

// Skipped counts the bad cells of one column, or the rows that are bad for one reason.
type Skipped struct {
	Count int
	What  string // "cell" or "row"
	Which string // the words after What in a message, such as "with a repeated id"
	First error
}

type skipReason struct{ what, which string }

func (r *Report) countSkipped(what, which string, cause error) {
	reason := skipReason{what, which}
	i, seen := r.skippedIndex[reason]
	if !seen {
		i = len(r.Skipped)
		r.skippedIndex[reason] = i
		r.Skipped = append(r.Skipped, Skipped{What: what, Which: which, First: cause})
	}
	r.Skipped[i].Count++
}
