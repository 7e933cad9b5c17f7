package state_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/counter"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

func TestAnExpiryInStepsEndsAsOneAtOnceWould(t *testing.T) {
	params := counter.Params([]counter.Measure{{Name: "w", Length: 3 * time.Hour, Step: time.Hour}})
	s := fixture.Schema(t, field.Def{Name: "c", Kind: counter.Kind, Type: value.Int, Params: params, Retained: true})
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	later := start.Add(2 * time.Hour).UnixMicro()
	rapid.Check(t, func(t *rapid.T) {
		v, err := state.Empty(s).Apply(state.Change{Now: start.UnixMicro()})
		require.NoError(t, err)
		write := func() sorted.Key {
			id, err := s.IDKey(value.Of(rapid.IntRange(0, 12).Draw(t, "id")))
			require.NoError(t, err)
			event, err := counter.EventKey(start.Add(-time.Duration(rapid.IntRange(0, 3).Draw(t, "age"))*time.Hour), 1)
			require.NoError(t, err)
			ops := []mutation.Op{{Kind: mutation.Put, ID: id}, {Kind: mutation.Set, ID: id, Cells: []mutation.Cell{{Value: event}}}}
			if rapid.IntRange(0, 2).Draw(t, "delete") == 0 {
				ops = []mutation.Op{{Kind: mutation.Delete, ID: id, LeftOut: rapid.Bool().Draw(t, "left out")}}
			}
			v, err = v.Apply(state.Change{Ops: ops})
			require.NoError(t, err)
			return id
		}
		for range 30 {
			write()
		}
		var written []sorted.Key
		expiry := v.BeginExpiry(later)
		for more := true; more; more = expiry.Step(2) {
			written = append(written, write(), write())
		}
		atOnce, err := v.Apply(state.Change{Now: later})
		require.NoError(t, err)

		// content has the saved bytes, the order by the window, and what is due next.
		content := func(v *state.Version) (saved []byte, order []uint32, due int) {
			var snapshot bytes.Buffer
			require.NoError(t, codec.WriteSnapshot(t.Context(), &snapshot, v))
			w, err := v.Field("w")
			require.NoError(t, err)
			w.Scores().Order(&v.IDs).Scan(sorted.Span{}, false, func(b sorted.Block) bool {
				order = append(order, b.Rows...)
				return true
			})
			return snapshot.Bytes(), order, v.CountExpiring(later + time.Hour.Microseconds())
		}
		wantSaved, wantOrder, wantDue := content(atOnce)
		saved, order, due := content(expiry.Finish(v, written))
		require.Equal(t, wantOrder, order)
		require.Equal(t, wantSaved, saved)
		require.Equal(t, wantDue, due)
	})
}
