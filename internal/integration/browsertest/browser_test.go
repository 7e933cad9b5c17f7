package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	browserlog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "browsertest"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	stopBrowser()
	_ = os.RemoveAll(binaries)
}

var stopBrowser = func() {}

// browser starts the one Chromium that all tests share, with a fresh profile.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Each window would otherwise start a renderer for an address bar that nobody sees, which costs more than the page.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"))
	for _, flag := range []string{
		"disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator) // ends with the allocator
	stopBrowser = func() {
		_ = chromedp.Cancel(ctx) // release kills a browser that does not close
		release()
	}
	return ctx, chromedp.Do(ctx)
})

// A tab shows one site, with cookies and a cache of its own. Its test fails on any exception, console
// error or request to another origin. Selectors are CSS.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu                  sync.Mutex
	problems, tolerated []string
}

// open shows a page in a new tab of 1280 by 800 pixels.
func open(t *testing.T, address string) *tab {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		need.Missing(t, "chromium is not on the PATH")
	}
	parent, err := browser()
	require.NoError(t, err)
	site, err := url.Parse(address)
	require.NoError(t, err)

	ctx, closeTab := chromedp.NewContext(parent, chromedp.WithNewBrowserContext())
	p := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		closeTab()
		p.mu.Lock()
		defer p.mu.Unlock()
		assert.Empty(t, slices.DeleteFunc(p.problems, func(problem string) bool {
			return slices.ContainsFunc(p.tolerated, func(part string) bool { return strings.Contains(problem, part) })
		}), "the page had problems")
	})
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if problem := problemIn(event, site); problem != "" {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.problems = append(p.problems, problem)
		}
	}))
	p.resize(1280, 800)
	p.visit(address)
	return p
}

func problemIn(event any, site *url.URL) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(e.ExceptionDetails)
		return "exception: " + string(details)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			args, _ := json.Marshal(e.Args)
			return "console error: " + string(args)
		}
	case *browserlog.EventEntryAdded:
		if e.Entry.Level == "error" {
			return e.Entry.Text + " " + e.Entry.URL
		}
	case *network.EventRequestWillBeSent:
		if to, err := url.Parse(e.Request.URL); err != nil || to.Scheme != "data" && (to.Scheme != site.Scheme || to.Host != site.Host) {
			return "request to another origin: " + e.Request.URL
		}
	}
	return ""
}

// tolerate excuses the problems that hold a text, such as "status of 400" in a test of bad input.
func (p *tab) tolerate(part string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tolerated = append(p.tolerated, part)
}

func run[T any](p *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	_, err := run(p, chromedp.Steps(steps...))
	require.NoError(p.t, err)
}

// script fills each %s of some JavaScript with a text, quoted.
func script(format string, texts ...string) string {
	quoted := make([]any, len(texts))
	for i, text := range texts {
		quoted[i], _ = json.Marshal(text) // a string never fails
	}
	return fmt.Sprintf(format, quoted...)
}

// eval returns the value of a JavaScript expression.
func eval[T any](p *tab, expression string) T {
	p.t.Helper()
	result, err := run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, expression)
	return result
}

// until repeats a check until it passes. Unlike chromedp's polling, it outlives a navigation.
func (p *tab) until(check func(c *assert.CollectT)) {
	p.t.Helper()
	require.EventuallyWithT(p.t, check, patience, 15*time.Millisecond)
}

// waitFor waits until a JavaScript expression is truthy.
func (p *tab) waitFor(expression string) {
	p.t.Helper()
	p.until(func(c *assert.CollectT) {
		holds, err := run(p, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		require.NoError(c, err)
		assert.True(c, holds, expression)
	})
}

const textsOf = `[...document.querySelectorAll(%s)].map(e => e.textContent.trim())`

// texts returns the text of each element that matches now.
func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, script(textsOf, selector))
}

// waitTexts waits until the elements that match have exactly these texts.
func (p *tab) waitTexts(selector string, want ...string) {
	p.t.Helper()
	p.until(func(c *assert.CollectT) {
		got, err := run(p, chromedp.Evaluate[[]string](script(textsOf, selector)))
		require.NoError(c, err)
		assert.Equal(c, append([]string{}, want...), got, selector)
	})
}

// waitText waits until some element that matches holds a text.
func (p *tab) waitText(selector, part string) {
	p.t.Helper()
	p.until(func(c *assert.CollectT) {
		got, err := run(p, chromedp.Evaluate[[]string](script(textsOf, selector)))
		require.NoError(c, err)
		assert.Contains(c, strings.Join(got, "\n"), part, selector)
	})
}

func (p *tab) visit(address string) {
	p.t.Helper()
	p.do(chromedp.Navigate(address))
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.clickText(selector, "")
}

// clickText clicks with the mouse on the first element that matches and holds a text, once nothing covers it.
func (p *tab) clickText(selector, part string) {
	p.t.Helper()
	var at []float64
	p.until(func(c *assert.CollectT) {
		var err error
		at, err = run(p, chromedp.Evaluate[[]float64](script(`(() => {
			const e = [...document.querySelectorAll(%s)].find(e => e.textContent.includes(%s));
			e?.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
			const box = e?.getClientRects()[0], at = box && [box.x + box.width / 2, box.y + box.height / 2];
			return at && e.contains(document.elementFromPoint(...at)) ? at : [];
		})()`, selector, part)))
		require.NoError(c, err)
		assert.NotEmpty(c, at, "nothing to click at %s with the text %q", selector, part)
	})
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill types over the text of a box, and leaves the focus there.
func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.click(selector)
	p.do(chromedp.Evaluate[chromedp.Void](`document.activeElement.select()`))
	p.press(kb.Backspace + text)
}

// press types keys, such as kb.Enter, into whatever has the focus.
func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

func (p *tab) resize(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
}

// prefer sets the colour scheme: "light" or "dark".
func (p *tab) prefer(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(p.t, err)
}

func (p *tab) assertNoSidewaysScroll() {
	p.t.Helper()
	assert.Zero(p.t, eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), "pixels too wide")
}

// screenshot saves NAME.png in the folder that SHORTLIST_SCREENSHOTS names, if it names one.
func (p *tab) screenshot(name string) {
	p.t.Helper()
	if folder := os.Getenv("SHORTLIST_SCREENSHOTS"); folder != "" {
		picture, err := run(p, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		require.NoError(p.t, os.MkdirAll(folder, 0o750))
		require.NoError(p.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}
