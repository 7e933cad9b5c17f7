package releasetest

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheToolHasTheCommandsAndFlagsInProse(t *testing.T) {
	t.Parallel()
	const declared = `(?m)^ +(?:-\w, )?(--[\w-]+)`
	help := succeed(t, ".", tool(t), "--help")
	flags := map[string][]string{"COMMAND": {"--help"}, "": matches(declared, help)} // "" has those of any command
	_, list, _ := strings.Cut(help, "Available Commands:")
	for _, command := range matches(`(?m)^  ([a-z]+) `, list) {
		flags[command] = matches(declared, succeed(t, ".", tool(t), command, "--help"))
		flags[""] = append(flags[""], flags[command]...)
	}
	require.Contains(t, flags["query"], "--order")

	for _, p := range manual(t) {
		for _, span := range spans(p.prose) {
			rest, named := strings.CutPrefix(span, "shortlist ")
			command, _, _ := strings.Cut(rest, " ")
			if strings.HasPrefix(command, "--") {
				command = ""
			}
			if flags[command] == nil {
				assert.False(t, named, "%s mentions %s", p.path, span)
				continue
			}
			for _, flag := range matches(`(?:^|[ \[])(--[\w-]+)`, rest) {
				assert.Contains(t, flags[command], flag, "%s mentions %s", p.path, span)
			}
		}
	}
}

func TestTheExampleServerHasTheFlagsInProse(t *testing.T) {
	t.Parallel()
	help, err := exec.CommandContext(t.Context(), exampleServer(t), "-help").CombinedOutput()
	require.NoError(t, err)
	assert.ElementsMatch(t, matches(`(?m)^  (-\w+)`, string(help)), matches("(?m)^\\| `(-\\w+)`", readPage(t, "docs/example.md").prose))
}

func TestPathsInProseExist(t *testing.T) {
	inCheckout := regexp.MustCompile(`^(bench|cmd|docs|engine|internal|\.ci)/[\w./]+$`)
	for _, p := range manual(t) {
		for _, span := range spans(p.prose) {
			if inCheckout.MatchString(span) {
				_, err := os.Stat(filepath.Join(checkoutRoot, span))
				assert.NoError(t, err, p.path)
			}
		}
	}
}

// anchors returns those that GitHub gives a page's headings.
func anchors(p page) (found []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range matches(`(?m)^#+ (.*)`, p.prose) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, link := range matches(`\]\(([^)]*)\)`, codeSpan.ReplaceAllString(p.prose, "")) {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, anchor, anchored := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = path.Join(path.Dir(p.path), file)
			}
			if _, err := os.Stat(filepath.Join(checkoutRoot, target)); assert.NoError(t, err, p.path) && anchored {
				assert.Contains(t, anchors(readPage(t, target)), anchor, "%s links to %s", p.path, link)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	listed := append(matches(`(?m)^\| \[.*?\]\((.*?)\)`, readPage(t, "README.md").prose), "README.md")
	for _, p := range manual(t) {
		assert.Contains(t, listed, p.path)
	}
}
