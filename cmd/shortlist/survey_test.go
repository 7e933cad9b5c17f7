package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

const poll = `id,region,ease,side,side,old ease
Response,Response,Response,Corn,Rolls,Response
1,Northeast,10,Corn,Rolls,
2,Noreste,2,Corn,,
3,Sür,10,,,
4,Northeast,,,,2
`

func buildPoll(t *testing.T, content string, flags ...string) []string {
	require.NoError(t, os.WriteFile("poll.csv", []byte(content), 0o600))
	return append([]string{"build", "poll.csv", "--db", "poll.db", "--measures"}, flags...)
}

var pollFlags = []string{"--id", "id", "--header-rows", "2", "--rename", "#4-5=sides"}

func onPoll(command string, args ...string) []string {
	return append([]string{command, "--db", "poll.db"}, args...)
}

func TestTabAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, buildPoll(t, poll, pollFlags...)...)
	assert.Equal(t, `sides (base 2)
  2 100.0% █████████████████████████ Corn
  1  50.0% ████████████▌             Rolls
`, succeed(t, onPoll("tab", "sides")...))
	assert.Equal(t, "measure,count,base,percent\nease,1,2,50.0\nold ease,1,2,50.0\nregion,2,2,100.0\nsides,1,2,50.0\n",
		succeed(t, onPoll("tab", "--csv", "--where", "region:Northeast")...))
	assert.JSONEq(t, `{"base": 0, "counts": []}`, succeed(t, onPoll("tab", "ease", "--where", "region:Oeste", "--json")...))

	succeed(t, onPoll("link", "region", "Northeast", "Noreste")...)
	succeed(t, onPoll("link", "--measures", "--one-way", "ease", "old ease")...)
	succeed(t, buildPoll(t, poll, pollFlags...)...)
	assert.Equal(t, "  (measures)  ease       includes  old ease\n  region      Northeast  equals    Noreste\n(2 in all)\n", succeed(t, onPoll("links")...))
	assert.JSONEq(t, `{"base": 4,
		"counts": [{"value": "2", "by": "Northeast", "count": 2}, {"value": "10", "by": "Northeast", "count": 1}, {"value": "10", "by": "Sür", "count": 1}],
		"bases": [{"value": "Northeast", "count": 3}, {"value": "Sür", "count": 1}],
		"sources": [{"field": "old ease", "value": "2", "forField": "ease", "forValue": "2"},
			{"field": "region", "value": "Noreste", "forField": "region", "forValue": "Northeast"}]}`,
		succeed(t, onPoll("tab", "ease", "--by", "region", "--json")...))
	assert.Regexp(t, `(?s)Northeast \(base 3\)\n  2  66.7% .* 2\n.*Sür \(base 1\).*old ease: 2 as ease: 2`, succeed(t, onPoll("tab", "ease", "--by", "region")...))
	assert.Regexp(t, `(?s)4 measures.*2 links`, succeed(t, onPoll("info")...))

	succeed(t, onPoll("unlink", "region", "Noreste", "Northeast")...)
	succeed(t, onPoll("unlink", "--measures", "ease", "old ease")...)
	assert.Equal(t, "[]\n", succeed(t, onPoll("links", "--json")...))
	assert.Contains(t, fail(t, onPoll("unlink", "region", "a", "b")...), "not found")
	assert.Contains(t, fail(t, onPoll("tab", "eas")...), `the nearest is "ease"`)
	assert.Contains(t, fail(t, "link", "--db", "none.db", "region", "a", "b"), "none.db")
	assert.NoFileExists(t, "none.db")
}

// The figures are those of R's survey package.
func TestTabMarksSignificance(t *testing.T) {
	db := filepath.Join(t.TempDir(), "nonvoters.db")
	succeed(t, "build", need.Data(t, "nonvoters-survey.csv"), "--db", db, "--measures", "--number", "weight")
	tab := []string{"tab", "--db", db, "income_cat", "--by", "race", "--weight", "weight"}
	chart := succeed(t, tab...)
	assert.Contains(t, chart, "income_cat by race (base 5,836, weighted 5,784, effective 5,205)")
	assert.Regexp(t, `A: Black .*\n.*Less than \$40k  ▲ B C D\n`, chart)
	assert.Contains(t, chart, "The columns differ significantly (Rao-Scott F = 27.18, p < 0.001)")
	assert.Regexp(t, `^income_cat,race,count,base,percent,low,high,weight,weighted_base,effective_base,small_base,column,above,table_p\n`+
		`Less than \$40k,Black,.*,false,A,B C D,8.989e-47\n`, succeed(t, append(tab, "--csv")...))
}

func TestSurveyLayouts(t *testing.T) {
	t.Chdir(t.TempDir())
	const want = "region,count,base,percent\nNoreste,1,4,25.0\nNortheast,2,4,50.0\nSür,1,4,25.0\n"
	latin, headless := strings.ReplaceAll(poll, "ü", "\xfc"), strings.SplitN(poll, "\n", 3)[2]
	succeed(t, buildPoll(t, latin, append(pollFlags, "--encoding", "windows-1252")...)...)
	assert.Equal(t, want, succeed(t, onPoll("tab", "region", "--csv")...))
	succeed(t, buildPoll(t, headless, "--header-rows", "0", "--id", "#1", "--rename", "#2=region")...)
	assert.Equal(t, want, succeed(t, onPoll("tab", "region", "--csv")...))

	for cause, args := range map[string]func() []string{
		"--encoding windows-1252":       func() []string { return buildPoll(t, latin, pollFlags...) },
		`--encoding "klingon"`:          func() []string { return buildPoll(t, poll, "--encoding", "klingon") },
		`#4 and #5 are both named`:      func() []string { return buildPoll(t, poll) },
		"the columns are #1 to #6":      func() []string { return buildPoll(t, poll, "--rename", "#7=x") },
		"write '#N=NAME'":               func() []string { return buildPoll(t, poll, "--rename", "side=x") },
		"fewer rows than --header-rows": func() []string { return buildPoll(t, poll, "--header-rows", "9", "--rename", "#5=x") },
		"column #2, which has no":       func() []string { return buildPoll(t, "a,,c\n1,2,\n") },
	} {
		assert.Contains(t, fail(t, args()...), cause)
	}
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1+1": "'-1+1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", `"=1`: `'"=1`,
		"a;=1": "a;'=1", "\t=1": `"\t=1"`, "a\r=1": `"a\r=1"`, "-2": "-2", "a-b": "a-b",
	} {
		assert.Equal(t, want, escapeFormula(text))
	}
	assert.Equal(t, "' =1", escapeFormula(" =1"))
	t.Chdir(t.TempDir())
	succeed(t, buildPoll(t, "=a,@b\n=1,+2\n")...)
	assert.Equal(t, "'=a,'@b,count,base,percent\n'=1,'+2,1,1,100.0\n", succeed(t, onPoll("tab", "=a", "--by", "@b", "--csv")...))
}

func TestDemoSurvey(t *testing.T) {
	output := succeed(t, "demo", "survey", "--items", "40000")
	_, crossed, _ := strings.Cut(output, "ease_of_use by region")
	assert.Regexp(t, `(?s)Northeast \(base [\d,]+\).*█.*South \(base`, crossed)
	assert.NotContains(t, crossed, "Noreste")
}
