package collated

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// comparedBytes is how much of a value is collated. Values that are alike so far are in the order of their bytes,
// up to value.MaxLength.
const comparedBytes = 512

// Params returns those of a field in a language. They name the tables in use, so a field whose keys were made from
// others waits for a rebuild.
func Params(code string) string {
	return collate.CLDRVersion + "/" + collate.UnicodeVersion + " " + code
}

func languageOf(params string) (language.Tag, error) {
	_, code, _ := strings.Cut(params, " ")
	tag, err := language.Parse(code)
	if err != nil {
		return tag, fmt.Errorf(`%.40q is no language's code, such as "de", or "und" for none: %w`, code, err)
	}
	return tag, nil
}

// A collator makes collation keys. It is not safe for concurrent use.
type collator struct {
	rules  *collate.Collator
	buffer collate.Buffer
}

// collatorsFor returns a pool of collators for valid Params.
func collatorsFor(params string) *sync.Pool {
	tag, _ := languageOf(params)
	tag, _ = tag.SetTypeForKey("kn", "") // This turns off the library's numeric order; see withLength.
	return &sync.Pool{New: func() any { return &collator{rules: collate.New(tag)} }}
}

var digitRun = regexp.MustCompile(`[0-9]+`)

// withLength puts a number's length before it, so that numbers sort by their value. The library has an option for
// that, but it puts "0 kg" after "1 kg".
func withLength(digits string) string {
	digits = strings.TrimLeft(digits, "0")
	return fmt.Sprintf("%03d%s", len(digits), digits)
}

// keyOf returns a key that sorts as a text does in the language. It ends with the text, so that only equal texts tie.
func (c *collator) keyOf(text string) sorted.Key {
	compared := digitRun.ReplaceAllStringFunc(text[:min(len(text), comparedBytes)], withLength)
	c.buffer.Reset()
	key := string(c.rules.KeyFromString(&c.buffer, compared)) + "\x00" + text[:min(len(text), value.MaxLength)]
	return sorted.Key{N: value.TextScore(key), S: key}
}
