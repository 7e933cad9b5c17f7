package engine_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/shortlist/shortlist/engine"
)

// A damaged file must be refused untouched or, if the damage hit unused space, hold all that was
// saved and go on taking writes.
func TestDamagedCopies(t *testing.T) {
	t.Parallel()
	path, m, want := tempPath(t), newMaker(3000), newModel(stringIDs)
	db := open(t, path)
	require.NoError(t, define(t, db).Put(entry{ID: 1}))
	c, things := want.define(t, db), m.things(3000)
	want.put(things...)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
	for range 40 {
		churn(t, c, want, m, 8)
	}
	require.NoError(t, db.Close())
	sound, page, random := read(t, path), os.Getpagesize(), rand.New(rand.NewPCG(1, 2))
	used := (len(bytes.TrimRight(sound, "\x00")) + page - 1) / page
	// Most of the write-ahead log was never written, and damage to it would prove nothing.
	written := slices.DeleteFunc(sequence(used, func(i int) int { return i }), func(i int) bool {
		return bytes.Count(sound[i*page:][:page], []byte{0}) == page
	})
	somePage := func(file []byte) []byte { return file[written[random.IntN(len(written))]*page:][:page] }

	copies := 150
	if testing.Short() {
		copies = 20
	}
	for kind, damage := range map[string]func(file []byte) []byte{
		"cut short":      func(file []byte) []byte { return file[:random.IntN(used*page)] },
		"page zeroed":    func(file []byte) []byte { clear(somePage(file)); return file },
		"page misplaced": func(file []byte) []byte { copy(somePage(file), somePage(file)); return file },
		"bit flipped":    func(file []byte) []byte { somePage(file)[random.IntN(page)] ^= 1 << random.IntN(8); return file },
		"header flipped": func(file []byte) []byte { somePage(file)[random.IntN(80)] ^= 1 << random.IntN(8); return file },
		"meta flipped": func(file []byte) []byte {
			file[random.IntN(2)*page+random.IntN(80)] ^= 1 << random.IntN(8)
			return file
		},
	} {
		refused := 0
		for i := range copies {
			what, damaged := fmt.Sprint(kind, " ", i), damage(slices.Clone(sound))
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			db, err := engine.Open(path)
			if err != nil {
				require.ErrorIs(t, err, engine.ErrCorrupt, what)
				_, err = engine.Open(path)
				require.ErrorIs(t, err, engine.ErrCorrupt, "%s: the lock leaked", what)
				require.True(t, bytes.Equal(damaged, read(t, path)), "%s: the file was changed", what)
				refused++
				continue
			}
			require.NoError(t, define(t, db).Put(numbered(1000)...), what)
			require.NoError(t, db.Close())
			db, err = engine.Open(path)
			require.NoError(t, err, what)
			requireHolds(t, want.define(t, db).View(), want)
			require.NoError(t, db.Close())
		}
		t.Logf("%s: %d of %d refused", kind, refused, copies)
		assert.Greater(t, refused, copies/4, kind)
	}
}

func TestForeignFilesAreLeftAlone(t *testing.T) {
	path := tempPath(t)
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{NoFreelistSync: true})
	require.NoError(t, err)
	require.NoError(t, bolt.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket([]byte("sessions"))
		return err
	}))
	require.NoError(t, bolt.Close())

	for cause, content := range map[string][]byte{
		"another program's bbolt file":  read(t, path),
		"it is empty":                   {},
		"does not start as a Shortlist": []byte("id,name\n1,a\n"),
		"so it may be some other file":  bytes.Repeat([]byte("SQLite format 3\x00"), 2000),
		"it is cut short":               read(t, saved(t, numbered(9)...))[:2*os.Getpagesize()],
	} {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		_, err := engine.Open(path)
		require.ErrorContains(t, err, path)
		require.ErrorContains(t, err, cause)
		assert.Equal(t, content, read(t, path))
	}
}

func TestAFileCutShortWhileOpenFailsWritesAndServesReads(t *testing.T) {
	path := saved(t, entry{ID: 1})
	db := open(t, path)
	c := define(t, db)
	require.NoError(t, os.Truncate(path, 0))
	require.ErrorIs(t, c.Put(entry{ID: 2}), engine.ErrCorrupt)
	assert.Equal(t, []int{1}, where(t, c, ""))

	var backup bytes.Buffer
	require.NoError(t, db.Backup(&backup))
	assert.Equal(t, []int{1}, where(t, define(t, openCopy(t, backup.Bytes())), ""))
}

func TestDamageWhileOpenLeaksNoLock(t *testing.T) {
	path := saved(t, entry{ID: 1})
	sound, db := read(t, path), open(t, path)
	zeroed := slices.Concat(sound[:2*os.Getpagesize()], make([]byte, len(sound)-2*os.Getpagesize()))
	require.NoError(t, os.WriteFile(path, zeroed, 0o600))
	require.ErrorIs(t, define(t, db).Put(entry{ID: 2}), engine.ErrCorrupt)
	require.NoError(t, db.Close())
	require.NoError(t, os.WriteFile(path, sound, 0o600))
	assert.Equal(t, []int{1}, where(t, define(t, open(t, path)), ""))
}
