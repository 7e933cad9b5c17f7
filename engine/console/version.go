package console

import (
	"context"
	"encoding/json"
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
	answer := versionAnswer{Versions: map[string]string{}}
	views := map[string]engine.View[string]{}
	for _, name := range c.db.Collections() {
		if view, err := c.db.View(name); err == nil { // It may have been dropped since it was listed.
			answer.Versions[name] = strings.Trim(entityTag(seam.Open(view).Clocks.OfVersion()), `"`)
			views[name] = view
		}
	}
	if wantsPin {
		answer.Pin = strings.Trim(entityTag(fmt.Sprintf("%q", answer.Versions)), `"`)
		c.pins.add(answer.Pin, views)
	}
	return json.Marshal(answer)
}
