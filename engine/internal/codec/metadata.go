package codec

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

func writeMetadata(e *wire.Encoder, m state.Metadata) {
	e.Count(len(m))
	if len(m) == 0 {
		return // Sorting would allocate, and most changes have none.
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		e.Text(name)
		e.Text(m[name])
	}
}

// readMetadata reads nothing from format 1, which has none.
func readMetadata(d *wire.Decoder) state.Metadata {
	if d.Format < wire.Current {
		return nil
	}
	var m state.Metadata
	for range d.Elements {
		if m == nil {
			m = state.Metadata{}
		}
		name := d.Text()
		m[name] = d.Text()
	}
	return m
}
