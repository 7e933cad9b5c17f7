package field

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
)

// A Searcher is the Indexer of a kind whose fields are searched together for words. Its kind is Ranked.
type Searcher interface {
	// Search looks up the words of a search in some fields of the kind, each of which has a weight.
	Search(env *exec.Env, s *expr.Search, fields []Field, weights []float64) (Search, error)
}

// A Search is one search in one version. It is valid until the query ends.
type Search interface {
	// Node returns a new node for its matches.
	Node() *match.Node
	// Scorer returns what ranks them, or nil if no word is wanted.
	Scorer() order.Scorer
}

// A Completer is a Reader that can complete a word.
type Completer interface {
	// Postings returns the rows of each word. A word is the S of its key.
	Postings() *postings.Index
	// AppendCompletions appends the codes of the words that the last one of a text may become.
	AppendCompletions(dst []uint32, text string) []uint32
}
