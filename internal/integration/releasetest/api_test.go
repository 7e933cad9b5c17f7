package releasetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const modulePrefix = "github.com/shortlist/shortlist/"

// outputIn runs a program in a folder of the checkout.
func outputIn(t *testing.T, folder string, env []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Join("..", "..", "..", folder), append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%q: %s", args, &stderr)
	return strings.TrimSpace(string(output))
}

// importsOf returns each of our packages in the modules that users import or copy, with those of ours that it imports.
func importsOf(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	for _, module := range []string{".", "engine/replica", "engine/mirror/postgres", "cmd/petitions"} {
		for line := range strings.Lines(outputIn(t, module, nil, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
			var ours []string
			for path := range strings.FieldsSeq(line) {
				if name, found := strings.CutPrefix(path, modulePrefix); found {
					ours = append(ours, name)
				}
			}
			imports[ours[0]] = ours[1:]
		}
	}
	return imports
}

func public(name string) bool {
	return !strings.Contains(name, "internal/") && !strings.HasPrefix(name, "cmd/") && !strings.HasPrefix(name, "bench")
}

// A program written against the recorded API must still compile. "make api" records additions.
func TestTheAPIIsAsRecorded(t *testing.T) {
	apidiff := outputIn(t, "internal/integration/releasetest", nil, "go", "tool", "-n", "apidiff")
	dir, err := filepath.Abs(filepath.Join("testdata", "api"))
	require.NoError(t, err)
	records, err := filepath.Glob(filepath.Join(dir, "*.export"))
	require.NoError(t, err)
	for name := range importsOf(t) {
		if !public(name) {
			continue
		}
		record, changes := filepath.Join(dir, strings.ReplaceAll(name, "/", "-")+".export"), "the package is new"
		if place := slices.Index(records, record); place >= 0 {
			records = slices.Delete(records, place, place+1)
			changes = outputIn(t, name, nil, apidiff, record, modulePrefix+name)
		}
		switch {
		case strings.Contains(changes, "Incompatible changes"):
			assert.Fail(t, name+" breaks programs that work today", changes)
		case changes != "" && os.Getenv("RECORD_API") != "":
			outputIn(t, name, []string{"GOFLAGS=-trimpath"}, apidiff, "-w", record, modulePrefix+name)
		default:
			assert.Empty(t, changes, "%s has new names, each a promise for good; if that is meant, run make api", name)
		}
	}
	assert.Empty(t, records, "these packages are gone")
}

func TestImportsRunOneWay(t *testing.T) {
	within := func(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }
	for name, imports := range importsOf(t) {
		for _, imported := range imports {
			block, inside := slices.Contains([]string{"index", "sorted", "persist"}, imported), within(imported, "engine/internal")
			var allowed bool
			switch top, _, _ := strings.Cut(name, "/"); {
			case name == "sorted":
				allowed = imported == "index"
			case name == "engine/internal/cliffs": // a program
				allowed = inside || imported == "engine"
			case name == "engine", within(name, "engine/internal"):
				allowed = block || inside
			case name == "engine/replica", top == "cmd", top == "bench":
				allowed = within(imported, top) && top != "engine" || public(imported) && !block
			case within(name, "engine/mirror"):
				allowed = inside || within(imported, "engine/mirror") || slices.Contains([]string{"engine", "engine/feed", "sorted"}, imported)
			case name == "engine/console" && imported == "engine/measure": // for weighted charts
				allowed = true
			case top == "engine":
				allowed = inside || imported == "engine" || imported == "sorted"
			}
			assert.True(t, allowed, "%s imports %s", name, imported)
		}
	}
}

// Each of these may import only those before it, so it can be read knowing only those.
func TestTheStagesOfAQueryImportOneWay(t *testing.T) {
	stages := []string{"tuning", "exec", "match", "order", "collect", "compile", "plan", "aggregate", "cursor", "stamp", "query"}
	imports := importsOf(t)
	for i, stage := range stages {
		require.Contains(t, imports, "engine/internal/"+stage)
		for _, later := range stages[i+1:] {
			assert.NotContains(t, imports["engine/internal/"+stage], "engine/internal/"+later, "imports of %s", stage)
		}
	}
}

// The rest of the engine reaches a field only through the interfaces of package field.
func TestAKindOfFieldIsKnownOnlyToTheTableAndToItsPublicFace(t *testing.T) {
	const folder = "engine/internal/field/"
	shared := []string{folder + "kinds", folder + "postings"}
	for name, imports := range importsOf(t) {
		if public(name) || strings.HasPrefix(name, folder) {
			continue
		}
		for _, imported := range imports {
			isKind := strings.HasPrefix(imported, folder) && !slices.Contains(shared, imported)
			assert.False(t, isKind, "%s imports %s", name, imported)
		}
	}
}

func TestEngineCompilesInOnlyItsChosenLibraries(t *testing.T) {
	modules := strings.Fields(outputIn(t, ".", nil, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "./engine"))
	modules = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(modules))), func(m string) bool { return strings.HasPrefix(m, "golang.org/x/") })
	assert.Equal(t, []string{
		"github.com/RoaringBitmap/roaring/v2", "github.com/bits-and-blooms/bitset", // which Roaring needs
		"github.com/blevesearch/snowballstem", "github.com/clipperhouse/uax29/v2", "github.com/google/btree", "go.etcd.io/bbolt",
	}, modules)
	assert.NotRegexp(t, `(?i)nats|sqlite|pgx|mysql|"Replace": \[`, outputIn(t, ".", nil, "go", "mod", "edit", "-json"))
}
