package browsertest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds every wait. Only a test that fails spends it.
const patience = 45 * time.Second

var (
	binaries string     // a folder that lasts as long as the tests
	building sync.Mutex // guards its files
)

// build returns the path of a program in cmd/, which it compiles once for all tests.
func build(t *testing.T, program string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	binary := filepath.Join(binaries, program)
	if _, err := os.Stat(binary); err != nil {
		out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../../../cmd/"+program, "-buildvcs=false", "-o", binary).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return binary
}

// A transcript is what a running program has printed.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (p *transcript) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text.Write(b)
}

func (p *transcript) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text.String()
}

var printedURL = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`)

// start runs a program in cmd/ until the test ends, when an interrupt must stop it cleanly. The
// arguments should make it listen on 127.0.0.1:0. It returns the http://127.0.0.1:PORT that it prints.
func start(t *testing.T, program string, args ...string) string {
	t.Helper()
	var printed transcript
	cmd := exec.Command(build(t, program), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &printed, &printed
	require.NoError(t, cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // fails only if it has exited
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		require.NoError(t, <-exited, "%s printed: %s", program, &printed)
	})
	require.Eventually(t, func() bool { return printedURL.MatchString(printed.String()) || len(exited) > 0 }, patience, 10*time.Millisecond)
	found := printedURL.FindStringSubmatch(printed.String())
	require.NotNil(t, found, "%s printed no URL: %s", program, &printed)
	return found[1]
}
