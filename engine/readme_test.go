package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheREADMEsProgramRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a program, and the full run covers it")
	}
	_, program, _ := strings.Cut(string(read(t, "../README.md")), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	dir := t.TempDir()
	source, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "main.exe")
	require.NoError(t, os.WriteFile(source, []byte(program), 0o600))
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, source).CombinedOutput()
	require.NoError(t, err, "%s", output)

	run := exec.CommandContext(t.Context(), binary)
	run.Dir = dir
	output, err = run.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "[3 1] 2\n", string(output))
}
