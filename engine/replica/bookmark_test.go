package replica

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Copies come at any later time, among more writers than a bookmark remembers.
func TestNoMessageIsAdmittedTwiceOrOutOfOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var b bookmark
		var sent []*message
		var earlier []bookmark
		numbers, last, wasDiscarded := map[uint64]uint64{}, map[uint64]uint64{}, map[*message]bool{}
		compose := func(writer uint64) *message {
			numbers[writer]++
			return &message{header: header{Kind: batchMessage, Origin: b.Origin, WriterPosition: b.Position, Writer: writer, Number: numbers[writer]}}
		}
		arrive := func(m *message) verdict {
			b.advance(time.Now())
			v := b.admit(m)
			if wasDiscarded[m] = wasDiscarded[m] || v == discarded; v == admitted {
				require.False(t, wasDiscarded[m], "its writer may have sent the entries anew")
				require.Greater(t, m.Number, last[m.Writer])
				last[m.Writer] = m.Number
			}
			return v
		}
		t.Repeat(map[string]func(*rapid.T){
			"send": func(t *rapid.T) { sent = append(sent, compose(rapid.Uint64Range(0, 2).Draw(t, "writer"))) },
			"crowd": func(*rapid.T) {
				for range maxWriters / 2 {
					require.Equal(t, admitted, arrive(compose(100+b.Position)))
				}
			},
			"arrive": func(t *rapid.T) {
				if len(sent) > 0 {
					arrive(rapid.SampledFrom(sent).Draw(t, "message"))
				}
			},
			"save": func(t *rapid.T) {
				for _, e := range earlier {
					require.True(t, e.sameHistory(&b))
				}
				earlier = append(earlier, b.clone())
				var err error
				b, err = decodeBookmark(b.encode())
				require.NoError(t, err)
			},
		})
		require.LessOrEqual(t, len(b.writers), maxWriters)
	})
}

func TestMessagesThatAreDiscarded(t *testing.T) {
	now := time.Now()
	for name, m := range map[string]message{
		"from another stream":       {header: header{Kind: batchMessage, Origin: 1}},
		"from a longer history":     {header: header{Kind: batchMessage, WriterPosition: 2}},
		"a seed that is not first":  {header: header{Kind: seedMessage}, blob: blob{Stored: now.UnixNano()}},
		"whose blob may be deleted": {header: header{Kind: blobMessage}, blob: blob{Stored: now.Add(-2 * maxBlobAge).UnixNano()}},
	} {
		var b bookmark
		b.advance(now)
		b.advance(now)
		require.Equal(t, discarded, b.admit(&m), name)
	}
}
