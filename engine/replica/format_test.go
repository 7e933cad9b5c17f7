package replica

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Streams and object stores hold these values for good, and every server must agree on them.
func TestStoredConstantsNeverChange(t *testing.T) {
	require.Equal(t, 1, format)
	require.Equal(t, "SL", string(magic[:]))
	require.Equal(t, []messageKind{1, 2, 3}, []messageKind{batchMessage, blobMessage, seedMessage})
	require.Equal(t, 256, maxWriters)
	require.Equal(t, time.Hour, maxBlobAge)

	r := &Replica{config: Config{Name: "shop"}}
	require.Equal(t, "SHORTLIST_shop", r.streamName())
	require.Equal(t, "shortlist.shop.writes", r.subject(writesSubject))
	require.Equal(t, "shortlist.shop.blob.", r.subject(blobSubject))
}

// Clients hold these texts for good.
func TestPositionsKeepTheirMeaning(t *testing.T) {
	for text, want := range map[string]position{
		"0.0":       {},
		"1a.2b":     {origin: 0x1a, last: writerState{Position: 0x2b}},
		"1a.2b.3.4": {origin: 0x1a, last: writerState{Position: 0x2b, Writer: 3, Number: 4}},
	} {
		parsed, err := parsePosition(text)
		require.NoError(t, err)
		require.Equal(t, want, parsed)
	}
	for _, text := range []string{"", "1", "1.2.3", "1.2.3.0", "1.2.3.4.5", "01.2", "1.2 ", "1.-2", strings.Repeat("1", 1<<20)} {
		_, err := parsePosition(text)
		require.ErrorContains(t, err, "is not a position")
	}
}

// These are the bytes of format 1, written out from docs/format.md. Streams hold them for good.
func TestFormat1(t *testing.T) {
	// Each number but a leading byte or a length has 64 bits.
	bytesOf := func(text string) []byte {
		data, err := hex.DecodeString(strings.NewReplacer("_", "00000000000000", " ", "").Replace(text))
		require.NoError(t, err)
		return data
	}
	for text, m := range map[string]message{
		"534c 01 01 _01 _02 _03 _04 00000002 6162 00000001 63": {header: header{magic, 1, batchMessage, 1, 2, 3, 4}, entries: [][]byte{[]byte("ab"), []byte("c")}},
		"534c 01 02 _01 _02 _03 _04 _05 _06 _07":               {header: header{magic, 1, blobMessage, 1, 2, 3, 4}, blob: blob{ID: 5, Size: 6, Stored: 7}},
		"534c 01 03 _01 _02 _03 _04 _05 _06 _07": {
			header: header{Magic: magic, Format: 1, Kind: seedMessage, Origin: 1, WriterPosition: 2, Writer: 3, Number: 4}, blob: blob{5, 6, 7},
		},
	} {
		require.Equal(t, bytesOf(text), m.encode())
		decoded, err := decodeMessage(bytesOf(text))
		require.NoError(t, err)
		require.Equal(t, m, decoded)
	}

	at := streamPoint{Origin: 1, Position: 2, Time: 3}
	mark := bookmark{at, bookmarkTotals{LastEvicted: 4, Bytes: 5}, []writerState{{Writer: 6, Number: 7, Position: 8}}}
	require.Equal(t, bytesOf("01 _01 _02 _03 _04 _05 _06 _07 _08"), mark.encode())
	decoded, err := decodeBookmark(mark.encode())
	require.NoError(t, err)
	require.Equal(t, mark, decoded)

	s := snapshot{Point: at, Blob: blob{0xab, 5, 6}, BookmarkSize: 7}
	name := "snapshot." + base64.RawURLEncoding.EncodeToString(bytesOf("01 _01 _02 _03 _ab _05 _06 00000007"))
	require.Equal(t, []snapshot{s}, snapshotsIn([]string{name}))
	require.Equal(t, name, s.name())
	require.Equal(t, "blob.00000000000000ab.1", s.Blob.part(1))
}
