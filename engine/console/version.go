package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

type versionAnswer struct {
	Versions map[string]string `json:"versions"`
	Pin      string            `json:"pin,omitempty"`
}

// versions gives, for each collection, a text that changes whenever any answer may have. The page polls it,
// so it does no query.
func versions(_ context.Context, c *apiCall) ([]byte, error) {
	wantsPin := c.number("keep", 0, 0, 1) == 1
	if err := c.finish(); err != nil {
		return nil, err
	}
	views, texts := currentVersions(c.db)
	answer := versionAnswer{Versions: texts}
	if wantsPin {
		answer.Pin = pinName(texts)
		c.pins.add(answer.Pin, views)
	}
	return json.Marshal(answer)
}

func currentVersions(db *engine.DB) (views map[string]engine.View[string], texts map[string]string) {
	views = map[string]engine.View[string]{}
	texts = map[string]string{}
	for _, name := range db.Collections() {
		if view, err := db.View(name); err == nil { // It may have been dropped since it was listed.
			views[name] = view
			texts[name] = strings.Trim(entityTag(seam.Open(view).Clocks.OfVersion()), `"`)
		}
	}
	return views, texts
}

func pinName(versions map[string]string) string {
	return strings.Trim(entityTag(fmt.Sprintf("%q", versions)), `"`)
}

var errPinGone = errors.New("the data has changed, and the version that was shown is no longer kept")

// usePin returns the views of a pin. One that is no longer kept still works if nothing has been written since.
func (c *apiCall) usePin(name string) (map[string]engine.View[string], error) {
	if views := c.pins.use(name); views != nil || name == "" {
		return views, nil
	}
	views, texts := currentVersions(c.db)
	if pinName(texts) != name {
		return nil, errPinGone
	}
	c.pins.add(name, views)
	return views, nil
}
