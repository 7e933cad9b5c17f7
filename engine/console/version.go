package console

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/seam"
)

type versionAnswer struct {
	Versions map[string]string `json:"versions"`
}

// versions gives, for each collection, a text that changes whenever any answer may have. The page polls it,
// so it does no query.
func versions(_ context.Context, c *apiCall) ([]byte, error) {
	if err := c.finish(); err != nil {
		return nil, err
	}
	answer := versionAnswer{Versions: map[string]string{}}
	for _, name := range c.db.Collections() {
		if view, err := c.db.View(name); err == nil { // It may have been dropped since it was listed.
			answer.Versions[name] = strings.Trim(entityTag(seam.Open(view).Clocks.OfVersion()), `"`)
		}
	}
	return json.Marshal(answer)
}
