package tabulate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
)

func TestMoneyBandsAreInNaturalOrder(t *testing.T) {
	for _, want := range [][]string{
		{"$0 to $9,999", "$10,000 to $24,999", "$200,000 and up", "Prefer not to answer"},
		{"Less than $40k", "$40-75k", "$75-125k", "$125k or more", "$1.5M+"},
		{"Under £500", "£500 - £999.99", "£1,000 - £1,999", "£5,000 to £10k", "£10k to £20k", "Over £20k"},
		{"500 € bis 999 €", "1.000 € bis 9.999 €", "10 000 € et plus"},
		{"$500 to $1k", "$900 to $2k", "$50k+", "$750k-$1M"},
		{"-$5", "$2.50", "US$3", "$12 monthly", "$20"},
	} {
		var counts []aggregate.ValueCount
		for _, value := range slices.Backward(want) {
			counts = append(counts, aggregate.ValueCount{Value: value})
		}
		var got []string
		for _, count := range Natural(counts) {
			got = append(got, count.Value)
		}
		assert.Equal(t, want, got)
	}
}
