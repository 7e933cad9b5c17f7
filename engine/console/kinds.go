package console

import (
	"encoding/json"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
)

// kindsFile names the one asset that is generated and not embedded.
const kindsFile = "kinds.js"

// kindsModule returns a JavaScript module that exports the traits of every kind of field, by the
// kind's name. It is a file of its own because the page's security policy forbids inline scripts.
func kindsModule() []byte {
	traits := make(map[string]field.Traits, len(kinds.All))
	for _, kind := range kinds.All {
		traits[kind.Name] = kind.Traits
	}
	table, _ := json.Marshal(traits) // strings and booleans never fail
	return fmt.Appendf(nil, "export const traitsByKind = %s;\n", table)
}
