package console_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
)

func TestThePageGetsTheTraitsOfEveryKind(t *testing.T) {
	s := newShop(t)
	require.Contains(t, s.get("/").Body.String(), `src="assets/main.js"`)
	require.Contains(t, s.get("/assets/main.js").Body.String(), `from "./facets.js"`)
	require.Contains(t, s.get("/assets/facets.js").Body.String(), `from "./traits.js"`)
	require.Contains(t, s.get("/assets/traits.js").Body.String(), `import { traitsByKind } from "./kinds.js"`)

	response := s.get("/assets/kinds.js")
	require.Equal(t, http.StatusOK, response.Code)
	assert.Equal(t, "text/javascript; charset=utf-8", response.Header().Get("Content-Type"))
	table, exported := strings.CutPrefix(response.Body.String(), "export const traitsByKind = ")
	require.True(t, exported)
	var served map[string]field.Traits
	require.NoError(t, json.Unmarshal([]byte(strings.TrimSuffix(table, ";\n")), &served))
	for _, kind := range kinds.All {
		assert.Equal(t, kind.Traits, served[kind.Name], kind.Name)
	}

	assert.Equal(t, http.StatusNotModified, s.get("/assets/kinds.js", response.Header().Get("ETag")).Code)
}

// JavaScript reads a missing property as undefined, so a renamed trait would silently become false.
func TestScriptsAskOnlyForTraitsThatExist(t *testing.T) {
	script := newShop(t).get("/assets/traits.js").Body.String()
	uses := regexp.MustCompile(`traitsOf\(field\)\.(\w+)`).FindAllStringSubmatch(script, -1)
	require.NotEmpty(t, uses)
	for _, use := range uses {
		_, exists := reflect.TypeFor[field.Traits]().FieldByName(use[1])
		assert.True(t, exists, use[0])
	}
}

func TestNoScriptComparesAKind(t *testing.T) {
	comparison := regexp.MustCompile(`\bkind\s*[!=]==?|[!=]==?\s*[\w.]*\bkind\b|(includes|has|switch )\([\w.]*\bkind\)`)
	paths, err := filepath.Glob(filepath.Join("assets", "*.js"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		script, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Empty(t, comparison.FindAllString(string(script), -1), path)
	}
}
