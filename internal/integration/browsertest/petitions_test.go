package browsertest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openPetitions(t *testing.T) (p *tab, site string) {
	site = start(t, "petitions", "-addr", "127.0.0.1:0", "-petitions", "1500")
	return open(t, site), site
}

// waitPage waits until a page whose address holds a text has loaded, so that nothing moves under a click.
func (p *tab) waitPage(part string) {
	p.t.Helper()
	p.waitFor(script(`location.href.includes(%s) && document.readyState == "complete"`, part))
}

func TestPetitionsVisitorSearchesNarrowsAndSigns(t *testing.T) {
	p, site := openPetitions(t)
	assert.Len(t, p.texts("#victories .card"), 3)
	p.screenshot("petitions-home")
	p.clickText("#local nav a", "Français")
	p.waitPage("locale=fr")
	assert.Len(t, p.texts("#local h3 [lang=fr]"), 5)
	p.screenshot("petitions-home-lists")

	p.fill("[name=q]", "montreal")
	p.press(kb.Enter)
	p.waitPage("q=montreal")
	open := p.texts("#status a small")[0]
	p.clickText("#status a", "Open")
	p.waitPage("status=open")
	p.waitTexts(".found h2", open+" petitions for “montreal”")
	p.screenshot("petitions-browse")

	firstPage := p.texts(".card h3")
	p.click("[rel=next]")
	p.waitPage("page=2")
	assert.NotEqual(t, firstPage, p.texts(".card h3"))
	for _, title := range p.texts(".card h3") {
		assert.Contains(t, title, "Montréal")
	}

	p.visit(site)
	before, err := strconv.Atoi(strings.ReplaceAll(p.texts("#popular .card b")[0], ",", ""))
	require.NoError(t, err)
	p.click("#popular h3 a")
	p.waitPage("/petitions/")
	p.screenshot("petitions-petition")
	p.press(strings.Repeat(kb.Tab, 6))
	p.waitTexts(":focus", "Sign this petition")
	p.press(kb.Enter)
	p.waitText("[role=status]", "You have signed")

	eval[bool](p, `history.go(-2), true`)
	p.until(func(c *assert.CollectT) {
		shown, _ := run(p, chromedp.Evaluate[string](`document.querySelector("#popular .card b").textContent`)) // It fails while the page loads.
		assert.Equal(c, strconv.Itoa(before+1), strings.ReplaceAll(shown, ",", ""))
	})
}

func TestPetitionsFitAPhoneInTheDark(t *testing.T) {
	p, site := openPetitions(t)
	const background = `getComputedStyle(document.body).backgroundColor`
	p.prefer("light")
	light := eval[string](p, background)
	p.prefer("dark")
	assert.NotEqual(t, light, eval[string](p, background))

	p.resize(360, 760)
	p.assertNoSidewaysScroll()
	p.screenshot("petitions-phone-home")
	p.clickText("header a", "Browse")
	p.waitPage("/petitions")
	p.clickText("#country a", "Mexico")
	p.waitPage("country=MX")
	p.assertNoSidewaysScroll()
	const arrow = `getComputedStyle(document.querySelector("#country"), "::after").opacity`
	p.waitFor(`(document.querySelector("#country").scrollLeft = 0, ` + arrow + ` === "1")`)
	p.screenshot("petitions-phone-browse")
	p.waitFor(`(document.querySelector("#country").scrollLeft = 1e6, ` + arrow + ` < 0.1)`)
	p.click(".card h3 a")
	p.waitPage("/petitions/")
	p.waitText(".tags", "Mexico")
	p.assertNoSidewaysScroll()
	p.screenshot("petitions-phone-petition")

	p.visit(site)
	markup := "<i>" + strings.Repeat("long", 12)
	p.fill("[name=q]", markup)
	p.press(kb.Enter)
	p.waitPage("q=")
	p.waitTexts(".found h2", "0 petitions for “"+markup+"”")
	p.assertNoSidewaysScroll()
}
