package persist

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
)

// A replica keeps its position in the note. Without one, its file would pass for an ordinary database.
func TestADamagedNoteIsNotTakenForNone(t *testing.T) {
	for name, damage := range map[string]func(b *bbolt.Bucket, value []byte) error{
		"value": func(b *bbolt.Bucket, value []byte) error {
			return b.Put([]byte(noteKey), append([]byte{value[0] ^ 1}, value[1:]...))
		},
		"key": func(b *bbolt.Bucket, value []byte) error {
			return errors.Join(b.Put([]byte("nota"), value), b.Delete([]byte(noteKey)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, path := newFile(t)
			require.NoError(t, errors.Join(f.Commit(nil, []byte("position")), f.Close()))
			tamper(t, path, func(tx *bbolt.Tx) error { return damage(metaBucket.in(tx), metaBucket.in(tx).Get([]byte(noteKey))) })

			f, err := Open(path, true)
			require.NoError(t, err)
			_, err = f.Note()
			assert.ErrorIs(t, err, ErrCorrupt)
			require.NoError(t, f.Close())
		})
	}
}
