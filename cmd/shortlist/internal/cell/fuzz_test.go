package cell_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// A cell that is read as a number or a time gives one that can be written plainly, and read again.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"(1 234,50 €)", "$1,234.5", "45%", "1e3", "Saturday, January 31st, 2026 9:05 PM", "31.1.26 09:30+01", "2026-01-31T09:30:00.5Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, mark := range []cell.Mark{cell.Point, cell.Comma} {
			n, err := cell.ParseNumber(text, mark)
			if err != nil {
				continue
			}
			require.False(t, math.IsNaN(n.Float))
			if n.Whole {
				again, err := cell.ParseNumber(strconv.FormatInt(n.Int, 10), mark)
				require.NoError(t, err)
				require.Equal(t, n.Int, again.Int)
			}
		}
		for _, order := range []cell.Order{"dmy", "mdy", "ymd"} {
			format := cell.DateFormat{Order: order, ShortYears: true}
			at, err := cell.ParseTime(text, format)
			if err != nil {
				continue
			}
			again, err := cell.ParseTime(at.UTC().Format(time.RFC3339Nano), format)
			require.NoError(t, err)
			require.True(t, at.Equal(again), "%v and %v", at, again)
		}
	})
}
