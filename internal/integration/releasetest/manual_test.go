package releasetest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	checkoutRoot = "../../.."
	rootModule   = "github.com/shortlist/shortlist"
	// The tutorial's blocks are one program, which TestTheTutorial builds and runs.
	tutorialPath = "docs/tutorial.md"
)

// A page is the README or a file in docs.
type page struct {
	path   string // from the root, with slashes
	prose  string // all but the fenced blocks
	blocks []block
}

type block struct {
	language, text string
	line           int // of the text's start
}

var (
	fence    = regexp.MustCompile("^\\s*(```+|~~~+)\\s*(.*?)\\s*$")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func manual(t *testing.T) (pages []page) {
	paths, err := filepath.Glob(filepath.Join(checkoutRoot, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		pages = append(pages, readPage(t, "docs/"+filepath.Base(path)))
	}
	return append(pages, readPage(t, "README.md"))
}

func readPage(t *testing.T, path string) page {
	content, err := os.ReadFile(filepath.Join(checkoutRoot, path))
	require.NoError(t, err)
	p, inside := page{path: path}, false
	for i, line := range strings.Split(string(content), "\n") {
		switch mark := fence.FindStringSubmatch(line); {
		case mark != nil:
			if inside = !inside; inside {
				p.blocks = append(p.blocks, block{language: mark[2], line: i + 2})
			}
		case inside:
			p.blocks[len(p.blocks)-1].text += line + "\n"
		default:
			p.prose += line + "\n"
		}
	}
	require.False(t, inside, "%s ends inside a fenced block", path)
	return p
}

func (p page) blocksIn(language string) (blocks []block) {
	for _, b := range p.blocks {
		if b.language == language {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// spans returns the inline code in some prose.
func spans(prose string) (found []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(prose, -1) {
		found = append(found, strings.Join(strings.Fields(match[1]), " "))
	}
	return found
}

func TestEveryBlockIsInALanguageThatIsChecked(t *testing.T) {
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			grammar := p.path == "docs/format.md" && b.language == ""
			if !grammar && p.path != tutorialPath {
				assert.Contains(t, []string{"go", "sh", "filter", "jsonl"}, b.language, "%s:%d: no test reads this block", p.path, b.line)
			}
		}
	}
}
