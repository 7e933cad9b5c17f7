package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestConsoleListsNearAPlace(t *testing.T) {
	type city struct {
		Name     string
		Lat, Lng float64
	}
	db := memoryDB(t)
	cities, err := engine.Define(db, "cities", func(c city) string { return c.Name },
		engine.Point("at", func(c city) engine.LatLng { return engine.LatLng{Lat: c.Lat, Lng: c.Lng} }))
	require.NoError(t, err)
	require.NoError(t, cities.Put(city{"Lyon", 45.76, 4.84}, city{"Lille", 50.63, 3.06}, city{"Rome", 41.89, 12.48}, city{"Paris", 48.861, 2.35}))
	p := open(t, mountConsole(t, db))
	p.settle()

	p.fill("#where", "at:within(48.86, 2.35, 500km)"+kb.Enter)
	p.waitTexts(idCells, "Lille", "Lyon", "Paris")
	p.do(chromedp.Focus("#order"))
	p.press("a")
	p.waitTexts(idCells, "Paris", "Lille", "Lyon")
	p.waitTexts("#items .distance", "111 m", "203 km", "392 km")
	p.waitTexts("#order :checked", "at, nearest first")
	p.screenshot("console-places")

	p.fill("#centre", "45.76, 4.84"+kb.Enter)
	p.waitTexts(idCells, "Lyon", "Paris", "Lille")
	p.resize(375, 700)
	p.assertNoSidewaysScroll()
}
