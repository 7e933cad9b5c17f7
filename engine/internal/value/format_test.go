package value

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/sorted"
)

// Files, shared logs and cursors hold these values for good; docs/format.md lists them.

func TestStoredTypeNumbersNeverChange(t *testing.T) {
	assert.Equal(t, []Type{1, 2, 3, 4, 5, 6, 7}, []Type{Int, Uint, Float, Time, String, UUID, Bool})
}

func TestStoredTagKeysNeverChange(t *testing.T) {
	for text, want := range map[string]sorted.Key{
		"7":                   {N: 1<<63 + 7},
		"9223372036854775809": {N: math.MaxUint64, S: "\x00\x00\x80\x00\x00\x00\x00\x00\x00\x01"},
		"red":                 {N: math.MaxUint64, S: "red"},
		"\x00red":             {N: math.MaxUint64, S: "\x00\x01\x00red"},
	} {
		got, _, err := Tag(String, false, Of(text))
		require.NoError(t, err)
		assert.Equal(t, want, got, "%q", text)
	}
}

func TestStoredScoresNeverChange(t *testing.T) {
	for v, want := range map[Value]uint64{
		Of(-1):                1<<63 - 1,
		Of(uint64(7)):         7,
		Of(1.0):               0xbff0_0000_0000_0000,
		Of(-1.0):              0x400f_ffff_ffff_ffff,
		Of(time.UnixMicro(7)): 1<<63 + 7,
	} {
		got, err := Score(v.Type, v)
		require.NoError(t, err)
		assert.Equal(t, want, got, v.String())
	}
}
