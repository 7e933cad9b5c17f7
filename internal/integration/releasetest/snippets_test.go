package releasetest

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Snippets and preludes use these without an import.
var snippetImports = []string{
	"context", "database/sql", "encoding/json", "errors", "fmt", "iter", "log", "log/slog", "maps", "net/http", "time",
	rootModule + "/engine", rootModule + "/engine/cache", rootModule + "/engine/console",
	rootModule + "/engine/feed", rootModule + "/engine/measure", rootModule + "/engine/replica",
	rootModule + "/engine/mirror", rootModule + "/engine/mirror/postgres",
	"github.com/jackc/pgx/v5", "github.com/jackc/pgx/v5/pgxpool",
}

// compiledPackages imports from the compiler's own output.
func compiledPackages(t *testing.T, files *token.FileSet) types.Importer {
	exports := map[string]string{}
	list := append([]string{"go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, snippetImports...)
	for line := range strings.Lines(succeed(t, ".", list...)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[name] = file
	}
	return importer.ForCompiler(files, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
}

// programs returns a page's Go as source files. Fragments become one function, each in a scope within the
// one before, after the page's prelude in testdata, which declares what the prose takes for granted.
func programs(t *testing.T, p page) (sources []string) {
	var body, closing string
	for _, b := range p.blocksIn("go") {
		text := fmt.Sprintf("//line %s:%d\n%s", p.path, b.line, b.text)
		if strings.HasPrefix(b.text, "package ") {
			sources = append(sources, text)
		} else {
			body, closing = body+"{\n"+text, closing+"}\n"
		}
	}
	if body == "" {
		return sources
	}
	name := filepath.Join("testdata", "preludes", strings.TrimSuffix(path.Base(p.path), ".md")+".txt")
	prelude, err := os.ReadFile(name)
	require.NoError(t, err, "a page with fragments of Go needs a prelude")
	imports := `import ("` + strings.Join(snippetImports, `"; "`) + `")`
	return append(sources, fmt.Sprintf("package fragments\n%s\n//line %s:1\n%s\nfunc _() %s%s", imports, name, prelude, body, closing))
}

func TestGoSnippetsCompile(t *testing.T) {
	t.Parallel()
	unused := regexp.MustCompile(`^declared and not used|imported (as \w+ )?and not used$`)
	files, checked := token.NewFileSet(), 0
	packages := compiledPackages(t, files)
	for _, p := range manual(t) {
		if p.path == tutorialPath {
			continue
		}
		for _, source := range programs(t, p) {
			file, err := parser.ParseFile(files, "", source, 0)
			if !assert.NoError(t, err) {
				continue
			}
			var faults []string
			config := types.Config{Importer: packages, Error: func(err error) {
				if _, message, _ := strings.Cut(err.Error(), ": "); file.Name.Name != "fragments" || !unused.MatchString(message) {
					faults = append(faults, err.Error())
				}
			}}
			_, _ = config.Check(p.path, files, []*ast.File{file}, nil) // Error has had them all
			assert.Empty(t, faults)
			checked++
		}
	}
	assert.Positive(t, checked)
}

func TestGoNamesInProseExist(t *testing.T) {
	t.Parallel()
	packages := compiledPackages(t, token.NewFileSet())
	for _, imported := range snippetImports {
		pkg, err := packages.Import(imported)
		require.NoError(t, err)
		qualified := regexp.MustCompile(`\b` + pkg.Name() + `\.([A-Z]\w*)`)
		for _, p := range manual(t) {
			for _, name := range qualified.FindAllStringSubmatch(strings.Join(spans(p.prose), " "), -1) {
				assert.NotNil(t, pkg.Scope().Lookup(name[1]), "%s mentions %s", p.path, name[0])
			}
		}
	}
}
