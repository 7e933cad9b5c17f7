package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine"
)

func TestParseOrderReadsOneSignAndKeepsTheRestAsTheName(t *testing.T) {
	for key, want := range map[string]engine.Order{
		"a":     engine.Asc("a"),
		"+a":    engine.Asc("a"),
		"-a":    engine.Desc("a"),
		"+-a":   engine.Asc("-a"),
		"++a":   engine.Asc("+a"),
		"--a":   engine.Desc("-a"),
		"-+a":   engine.Desc("+a"),
		"a, -b": engine.Asc("a, -b"),
		"+":     engine.Asc(""),
		"-":     engine.Desc(""),
	} {
		assert.Equal(t, want, engine.ParseOrder(key), "%q", key)
	}
	assert.Equal(t, engine.Asc(" a "), engine.ParseOrder(" a "))
}

func TestParseOrderJoinsKeysAndIgnoresEmptyOnes(t *testing.T) {
	assert.Equal(t, engine.Desc("a").Then(engine.Asc("b")), engine.ParseOrder("-a", "", "b"))
	assert.Zero(t, engine.ParseOrder())
	assert.Zero(t, engine.ParseOrder(""))
}
