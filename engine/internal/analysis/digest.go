package analysis

import (
	"fmt"
	"hash/crc32"
	"sync"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// rulesVersion stands for this package's own rules, which are folding and tokens.
const rulesVersion = 1

// Signature names what cuts a text into words in this program. An index that another signature made may
// hold words that no search of this program would ask for.
//
// It has a digest of what the segmenter does, and not the number of its release. So an upgrade of that library
// calls for a rebuild only if it finds other words. Stems need no signature, because they are never stored.
var Signature = sync.OnceValue(func() string {
	digest := crc32.NewIEEE()
	var lengths []byte
	probe := func(text []byte) {
		lengths = lengths[:0]
		for segments := words.FromBytes(text); segments.Next(); {
			lengths = append(lengths, byte(len(segments.Value())))
		}
		digest.Write(lengths)
	}

	// A character's class shows in what it does between letters and between digits. Beyond the first two
	// planes there are only ideographs and invisible characters.
	var text []byte
	for r := range rune(0x20000) {
		text = append(utf8.AppendRune(append(text[:0], 'a'), r), "a 1"...)
		probe(append(utf8.AppendRune(text, r), '1'))
	}
	// The rules look at three characters at most, past any marks. These are one of each class.
	classes := []rune("a1.,:'\" _\nאあー\u0301\u200d😀")
	for i := range len(classes) * len(classes) * len(classes) {
		n := len(classes)
		probe([]byte(string([]rune{classes[i%n], classes[i/n%n], classes[i/n/n], 'a'})))
	}
	return fmt.Sprintf("%d.%08x", rulesVersion, digest.Sum32())
})
