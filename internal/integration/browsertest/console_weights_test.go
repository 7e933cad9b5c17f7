package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The figures are those of R's survey package.
func TestConsoleWeighsASurvey(t *testing.T) {
	f := serveFile(t, "nonvoters-survey.csv", "--id", "RespId", "--measures", "--number", "weight", "--number", "ppage")
	f.clickText("nav a", "Charts")
	f.settle()
	f.pick("#field", "voter_category")
	assert.Empty(t, f.texts(".interval"))
	f.pick("#weight", "weight")
	f.waitTexts("#distribution tr:first-child :is(th, .count)", "always", "1,811", "29.0%", "27.8–30.3%")
	f.waitText("#result .note", "to a base of 5,784; the effective base is 5,205")
	assert.Len(t, f.texts(".whisker"), 3)
	f.screenshot("console-weighted")

	f.pick("#field", "income_cat")
	f.pick("#by", "race")
	f.waitTexts("#cross tbody th", "Less than $40k", "$40-75k", "$75-125k", "$125k or more")
	f.waitTexts("#cross tr:first-child .above", "▲ B C D", "▲ D")
	f.waitText("#tests", "The columns differ significantly (Rao–Scott, p < 0.001)")
	f.screenshot("console-weighted-cross")

	f.pick("#by", "ppage")
	f.waitText("#cross thead", "under 30")
	f.click("#intervals")
	f.waitTexts(".interval")
	f.resize(360, 740)
	f.assertNoSidewaysScroll()
}
