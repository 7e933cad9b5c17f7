package console

import (
	"slices"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// A pin keeps old versions in memory, so there are few of them and they do not last.
const (
	maxPins = 8
	pinLife = time.Minute // from its last use
)

// A pin is the views of all collections at one moment. The page draws a screen from several requests, which
// all name one pin so that its figures agree.
type pin struct {
	name   string
	views  map[string]engine.View[string]
	expiry *time.Timer
}

type pins struct {
	mu   sync.Mutex
	kept []*pin // the most recently used last
}

// add keeps some views under a name, unless it already has that name.
func (p *pins) add(name string, views map[string]engine.View[string]) {
	if p.use(name) != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.kept) == maxPins {
		p.kept[0].expiry.Stop()
		p.kept = slices.Delete(p.kept, 0, 1)
	}
	added := &pin{name: name, views: views}
	added.expiry = time.AfterFunc(pinLife, func() { p.remove(added) })
	p.kept = append(p.kept, added)
}

func (p *pins) remove(expired *pin) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = slices.DeleteFunc(p.kept, func(other *pin) bool { return other == expired })
}

// use returns the views under a name, or nil if they are not kept.
func (p *pins) use(name string) map[string]engine.View[string] {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.kept, func(other *pin) bool { return other.name == name })
	if i < 0 {
		return nil
	}
	used := p.kept[i]
	used.expiry.Reset(pinLife)
	p.kept = append(slices.Delete(p.kept, i, i+1), used)
	return used.views
}
