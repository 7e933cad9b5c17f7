package persist

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFrameMayEndWithTheLogButNotAfterIt(t *testing.T) {
	var f File
	f.wal.salt = bytes.Repeat([]byte{7}, saltBytes)
	frame := f.frameFor(nil, []byte("a note"))
	assert.NotNil(t, f.wal.frameAt(slices.Clip(frame), 0))
	for length := frameHeaderBytes; length < len(frame); length++ {
		assert.Nil(t, f.wal.frameAt(slices.Clip(frame[:length]), 0), length)
	}
}
