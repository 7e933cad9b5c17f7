package releasetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/internal/need"
)

var binaries string // a folder

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "shortlist"); err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(binaries) // the results are already out
}

// These return the paths of the programs in cmd.
var tool, exampleServer = installer("shortlist"), installer("petitions")

// installer links a program at its first use, and without debugging data, since links take most of these tests' time.
func installer(name string) func(*testing.T) string {
	install := sync.OnceValues(func() (string, error) {
		cmd := exec.Command("go", "install", "-buildvcs=false", "-ldflags=-s -w", ".")
		cmd.Dir, cmd.Env = filepath.Join(checkoutRoot, "cmd", name), append(os.Environ(), "GOBIN="+binaries)
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w: %s", err, output)
		}
		return exec.LookPath(filepath.Join(binaries, name))
	})
	return func(t *testing.T) string {
		path, err := install()
		require.NoError(t, err)
		return path
	}
}

// succeed runs a program and returns its standard output.
func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%q\n%s%s", args, output, &stderr)
	return string(output)
}

func needProgram(t *testing.T, name string) {
	if _, err := exec.LookPath(name); err != nil {
		need.Missing(t, name+" is not on the PATH")
	}
}

func needCompilers(t *testing.T) {
	settings := strings.Split(succeed(t, ".", "go", "env", "CGO_ENABLED", "CC", "CXX"), "\n")
	if settings[0] != "1" {
		need.Missing(t, "cgo is off, or there is no C compiler")
	}
	for _, compiler := range settings[1:3] {
		needProgram(t, strings.Fields(compiler)[0])
	}
}
