package plan_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// TestScripts runs the files in testdata. Each has commands followed by their expected output, which
// "go test -rewrite" brings up to date. There are two commands.
//
// "items n=N" makes a collection with the ids 0 to N-1. Each line of its input is a field:
//
//	NAME KIND PATTERN NUMBER [every K]
//
// The patterns are in generate. With "every", only one item in K has a value.
//
// "find" runs the filter text in its input, and prints the start of the page, the plan and the counted work.
// It takes order=(-a,b), first=(ids), limit=N, offset=N, after (the previous page), skip-total, force=PLAN,
// facet=FIELD and cap=(FIELD,MAX). It also checks that every other plan gives the same result.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var s script
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			switch d.Cmd {
			case "items":
				return s.items(t, d)
			case "find":
				return s.find(t, d)
			}
			return "unknown command"
		})
	})
}

var plans = []exec.Plan{exec.Auto, exec.Walk, exec.Pick, exec.Scan, exec.Head}

type script struct {
	version *state.Version
	next    string // the cursor of the last page
}

func (s *script) items(t *testing.T, d *datadriven.TestData) string {
	var n int
	d.ScanArgs(t, "n", &n)
	type column struct {
		name, pattern string
		number, every int
	}
	var defs []field.Def
	var columns []column
	for line := range strings.Lines(d.Input) {
		c := column{every: 1}
		var kind string
		read, _ := fmt.Sscanf(line, "%s %s %s %d every %d", &c.name, &kind, &c.pattern, &c.number, &c.every)
		require.GreaterOrEqual(t, read, 4, line)
		defs = append(defs, fixture.Def(t, c.name, kind))
		columns = append(columns, c)
	}

	sch := fixture.Schema(t, defs...)
	random := rand.New(rand.NewPCG(1, 1))
	puts := make([]mutation.Op, n)
	for id := range puts {
		var cells []fixture.Cell
		for _, c := range columns {
			if id%c.every == 0 {
				cells = append(cells, fixture.Cell{Field: c.name, Value: generate(t, c.pattern, c.number, id, random)})
			}
		}
		puts[id] = fixture.Put(t, sch, id, cells...)
	}
	s.version = fixture.Build(t, sch, puts...)
	return "ok"
}

func generate(t *testing.T, pattern string, number, id int, random *rand.Rand) value.Value {
	switch pattern {
	case "random": // any number below the given one
		return value.Of(random.IntN(number))
	case "rising": // follows the id, with so many items to each value
		return value.Of(id / number)
	case "scattered": // one value for each id below the given prime, in an order unrelated to the ids
		return value.Of(id * 7919 % number)
	case "scattered-groups": // the same, cut into groups of 1,000
		return value.Of(id * 7919 % number / 1000)
	case "percent": // true for that share of the items
		return value.Of(random.IntN(100) < number)
	case "below": // true for the ids below the number
		return value.Of(id < number)
	case "words": // one of so many
		return value.Of(fmt.Sprintf("word %x of %x", random.IntN(number), random.IntN(number)))
	}
	t.Fatalf("unknown pattern %q", pattern)
	return value.Value{}
}

func (s *script) find(t *testing.T, d *datadriven.TestData) string {
	q, force := s.query(t, d)
	runner := query.Start(t.Context(), query.Target{Version: s.version, Force: force})
	defer runner.Close()
	trace, err := runner.Explain(&q)
	if err != nil {
		return err.Error()
	}

	result := s.result(t, &q, force)
	for _, other := range plans {
		require.Equal(t, result, s.result(t, &q, other), "%s: the plan %s differs", d.Pos, other)
	}
	s.next = result.Next

	var out strings.Builder
	fmt.Fprintf(&out, "page: %d rows from %v, total %d\n", len(result.Rows), result.Rows[:min(3, len(result.Rows))], result.Total)
	fmt.Fprintf(&out, "plan: %s\n", trace.Plan)
	const shownSteps = 8
	for _, step := range trace.Steps[:min(shownSteps, len(trace.Steps))] {
		fmt.Fprintf(&out, "  %s\n", step)
	}
	if more := len(trace.Steps) - shownSteps; more > 0 {
		fmt.Fprintf(&out, "  and %d more steps\n", more)
	}
	w := trace.Work
	fmt.Fprintf(&out, "work: walked=%d probed=%d listed=%d scored=%d words=%d sets=%d skipped=%d\n",
		w.RowsWalked, w.RowsProbed, w.RowsListed, w.RowsScored, w.WordsRead, w.SetsOpened, w.BlocksSkipped)
	return out.String()
}

func (s *script) result(t *testing.T, q *expr.Query, force exec.Plan) query.Result {
	runner := query.Start(t.Context(), query.Target{Version: s.version, Force: force})
	defer runner.Close()
	result, err := runner.Find(q)
	require.NoError(t, err)
	result.Rows = append([]uint32{}, result.Rows...)
	return result
}

func (s *script) query(t *testing.T, d *datadriven.TestData) (q expr.Query, force exec.Plan) {
	var err error
	q.Where, err = expr.Parse(expandLists(d.Input))
	require.NoError(t, err)
	q.Limit = 20
	for _, arg := range d.CmdArgs {
		switch arg.Key {
		case "order":
			for _, name := range arg.Vals {
				name, descending := strings.CutPrefix(name, "-")
				q.Order = append(q.Order, expr.Key{Field: name, Descending: descending})
			}
		case "first":
			key := expr.Key{Kind: expr.ByFirst}
			for _, id := range arg.Vals {
				key.IDs = append(key.IDs, value.Of(id))
			}
			q.Order = append(q.Order, key)
		case "limit":
			arg.Scan(t, 0, &q.Limit)
		case "offset":
			arg.Scan(t, 0, &q.Offset)
		case "after":
			q.After = s.next
		case "skip-total":
			q.SkipTotal = true
		case "facet":
			q.Facets = append(q.Facets, expr.Facet{Field: arg.Vals[0]})
		case "cap":
			q.Cap.Field = arg.Vals[0]
			arg.Scan(t, 1, &q.Cap.Max)
		case "force":
			force = plans[slices.IndexFunc(plans, func(p exec.Plan) bool { return p.String() == arg.Vals[0] })]
		default:
			d.Fatalf(t, "unknown argument %q", arg.Key)
		}
	}
	return q, force
}

var longList = regexp.MustCompile(`\[(\d+) values\]`)

// expandLists replaces "[N values]" with the first N even numbers.
func expandLists(text string) string {
	return longList.ReplaceAllStringFunc(text, func(list string) string {
		n, _ := strconv.Atoi(longList.FindStringSubmatch(list)[1]) // it is all digits
		values := make([]string, n)
		for i := range values {
			values[i] = strconv.Itoa(2 * i)
		}
		return strings.Join(values, ",")
	})
}
