// Package releasetest checks what a user meets first: the manual's commands and snippets, the
// recorded API, and installation.
//
// Run it with -count=1. The go command does not see that the manual, outside this module, has changed.
package releasetest

// The manual's snippets use these, so go.mod must have what they need.
import (
	_ "github.com/shortlist/shortlist/engine/cache"           // for galleries.md
	_ "github.com/shortlist/shortlist/engine/console"         // for console.md
	_ "github.com/shortlist/shortlist/engine/mirror/postgres" // for mirror.md
	_ "github.com/shortlist/shortlist/engine/replica"         // for replicas.md
)
