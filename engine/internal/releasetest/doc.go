// Package releasetest checks what a user meets first: the manual's commands and snippets, the
// recorded API, and installation. It is a module of its own because it needs engine/replica.
package releasetest

import _ "github.com/shortlist/shortlist/engine/replica" // keeps it in go.mod, for the snippets that use it
