package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// oneAnHour puts one author's posts, whose ids are their seconds since 1970, and returns the first of each hour.
func oneAnHour(t *testing.T, seconds ...int) engine.Page[int] {
	t.Helper()
	c := define(t, engine.OpenMemory(), tagField, secondField)
	for _, second := range seconds {
		require.NoError(t, c.Put(entry{ID: second, Score: int64(second), Tag: "author"}))
	}
	return find(t, c, engine.Query{Order: engine.Asc("second"), Cap: engine.Cap{Field: "tag", Max: 1, Per: time.Hour}, Limit: 5})
}

func TestACapsPeriodsKeepTheirLengthBefore1970(t *testing.T) {
	page := oneAnHour(t, -3601, -3600, -1, 0, 1)
	assert.Equal(t, []int{-3601, -3600, 0}, page.IDs)
	assert.Equal(t, 3, page.Total)
}

// The first hour has more posts than are read ahead, so the rest of it is left out by a range of times.
func TestAFullPeriodDoesNotHideTheFirstInstantOfTheNext(t *testing.T) {
	assert.Equal(t, []int{1, 3600}, oneAnHour(t, append(upTo(100), 3600, 3601)...).IDs)
}
