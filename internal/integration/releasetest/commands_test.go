package releasetest

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// commands returns the lines of a page's shell blocks, and then its inline go and make commands.
func commands(p page) (lines []string) {
	for _, b := range p.blocksIn("sh") {
		for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", " ")) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
	}
	for _, span := range spans(p.prose) {
		if strings.HasPrefix(span, "go ") || strings.HasPrefix(span, "make ") {
			lines = append(lines, span)
		}
	}
	return lines
}

// Each page's commands run in order, in one scratch folder.
func TestCommandsRun(t *testing.T) {
	t.Parallel()
	count := 0
	for _, p := range manual(t) {
		lines := commands(p)
		if count += len(lines); len(lines) == 0 || p.path == tutorialPath {
			continue
		}
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			term := newTerminal(t)
			for _, line := range lines {
				name, _, _ := strings.Cut(line, "  #")
				t.Run(strings.TrimSpace(name), func(t *testing.T) { term.enter(t, term.words(t, line)) })
			}
		})
	}
	assert.Positive(t, count)
}

// enter runs one command, or as much of it as is quick and leaves the checkout alone.
func (term *terminal) enter(t *testing.T, words []string) {
	for strings.Contains(words[0], "=") { // a variable, which could point into the checkout
		words = words[1:]
	}
	after := func(prefix string) (rest []string, found bool) {
		start := strings.Fields(prefix)
		if len(words) < len(start) || !slices.Equal(words[:len(start)], start) {
			return nil, false
		}
		return words[len(start):], true
	}
	for _, rule := range []struct {
		prefix string
		run    func(t *testing.T, rest []string)
	}{
		{"shortlist", term.shortlist},
		{"go run ./cmd/shortlist", term.shortlist},
		{"go install ./cmd/shortlist", func(t *testing.T, rest []string) { assert.Empty(t, rest); assert.FileExists(t, tool(t)) }},
		{"go run -C cmd/petitions .", term.petitions},
		{"curl", term.curl},
		{"go doc", func(t *testing.T, _ []string) { assert.NotEmpty(t, succeed(t, checkoutRoot, words...)) }},
		{"cp -R PATH/cmd/petitions mysite", inInstallTest},
		{"go mod edit -C mysite", inInstallTest},
		{"go mod tidy -C mysite", inInstallTest},
		{"go build -C mysite", inInstallTest},
		{"go mod", func(t *testing.T, _ []string) { term.inNewModule(t, words) }},
		{"go get", fetchesOurPackage},
		{"go install", fetchesOurPackage},
		{"go run -C bench/peers -tags sqlite_fts5 .", dryRunPeers},
		{"go run ./bench/soak", dryRunSoak},
		{"go test", dryRunTests},
		{"make", dryRunMake},
	} {
		if rest, found := after(rule.prefix); found {
			rule.run(t, rest)
			return
		}
	}
	assert.Fail(t, "no rule runs this command", "%q", words)
}

// inInstallTest is for the commands that copy the example, which "make install-test" runs as they are written.
func inInstallTest(t *testing.T, _ []string) {
	assert.DirExists(t, filepath.Join(checkoutRoot, "cmd/petitions"))
}

func (term *terminal) shortlist(t *testing.T, args []string) {
	command := append([]string{tool(t)}, args...)
	switch {
	case slices.Contains(args, "serve"):
		term.console = term.serve(t, append(command, "--addr", "127.0.0.1:0")...)
	case slices.Contains(args, "demo"):
		succeed(t, term.dir, append(command, "--items", "2000")...)
	default:
		succeed(t, term.dir, command...)
	}
}

func (term *terminal) petitions(t *testing.T, args []string) {
	term.serve(t, slices.Concat([]string{exampleServer(t)}, args, []string{"-addr", "127.0.0.1:0", "-data", filepath.Join(term.dir, "data"), "-petitions", "100"})...)
}

// curl sends to the page's own server what the manual sends to the default address.
func (term *terminal) curl(t *testing.T, args []string) {
	const usual = "http://127.0.0.1:7878"
	needProgram(t, "curl")
	require.NotEmpty(t, term.console, "no earlier command on the page serves the console")
	require.Contains(t, succeed(t, term.dir, tool(t), "serve", "--help"), strings.TrimPrefix(usual, "http://"))
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, usual+"/") })
	require.GreaterOrEqual(t, at, 0, "it does not ask %s", usual)
	args[at] = term.console + strings.TrimPrefix(args[at], usual)
	assert.NotEmpty(t, succeed(t, term.dir, append([]string{"curl", "-q", "-sS", "--fail", "--noproxy", "*"}, args...)...))
}

// inNewModule runs a go mod command in a module with no code. "make install-test" does so in one that imports ours.
func (term *terminal) inNewModule(t *testing.T, words []string) {
	dir := t.TempDir()
	succeed(t, dir, "go", "mod", "init", "example")
	root, err := filepath.Abs(checkoutRoot)
	require.NoError(t, err)
	for i, word := range words {
		if module, _, found := strings.Cut(word, "=PATH"); found {
			assert.FileExists(t, filepath.Join(root, strings.TrimPrefix(module, rootModule), "go.mod"))
			words[i] = strings.Replace(word, "=PATH", "="+root, 1)
		}
	}
	succeed(t, dir, words...)
}

// fetchesOurPackage checks only the path, since fetching needs a published repository. "make install-test" stands one in.
func fetchesOurPackage(t *testing.T, args []string) {
	require.NotEmpty(t, args)
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "@")
		folder, ours := strings.CutPrefix(name, rootModule)
		require.True(t, ours, name)
		succeed(t, filepath.Join(checkoutRoot, folder), "go", "list", ".")
	}
}

// dryRunSoak ends the flags with a request for help, which is granted only if those before it are accepted.
func dryRunSoak(t *testing.T, args []string) {
	succeed(t, checkoutRoot, slices.Concat([]string{"go", "run", "./bench/soak"}, args, []string{"-h"})...)
}

// dryRunPeers asks for too few items, which the program refuses once it has accepted the flags, peers and workloads.
func dryRunPeers(t *testing.T, args []string) {
	needCompilers(t)
	flags := 0 // ours goes after them all, to override any other -items
	for flags < len(args) && strings.HasPrefix(args[flags], "-") {
		if flags++; !strings.Contains(args[flags-1], "=") {
			flags++
		}
	}
	args = slices.Insert(args, min(flags, len(args)), "-items", "1")
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"run", "-C", "bench/peers", "-tags", "sqlite_fts5", "."}, args...)...)
	cmd.Dir = checkoutRoot
	output, _ := cmd.CombinedOutput()
	assert.Contains(t, string(output), "the workloads need at least")
}

// dryRunTests compiles the tests and has them parse their flags, but only lists what would run.
func dryRunTests(t *testing.T, args []string) {
	kind, pattern := "Test", ""
	if at := slices.Index(args, "-run"); at >= 0 {
		pattern = args[at+1]
	}
	if at := slices.Index(args, "-bench"); at >= 0 {
		kind, pattern = "Benchmark", args[at+1]
	}
	listed := succeed(t, checkoutRoot, slices.Concat([]string{"go", "test"}, args, []string{"-vet=off", "-list", cmp.Or(pattern, ".")})...)
	assert.Regexp(t, "(?m)^"+kind, listed, "nothing matches")
}

func dryRunMake(t *testing.T, args []string) {
	needProgram(t, "make")
	// Make accepts a folder, or a phony target that has no rule.
	assert.NotContains(t, succeed(t, checkoutRoot, append([]string{"make", "-n"}, args...)...), "Nothing to be done")
}
