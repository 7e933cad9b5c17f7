package store

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/persist"
)

func TestAPositionIsRememberedOnlyOnceItIsSaved(t *testing.T) {
	file, err := persist.Open(filepath.Join(t.TempDir(), "index.db"), false)
	require.NoError(t, err)
	s := &fileStorage{file: file, savedPosition: &logPosition{}}
	withJournal := func(journal string) *logPosition {
		return &logPosition{bookmark: []byte("here"), jobs: []codec.Job{{ID: "job", Collection: "items", Journal: []byte(journal)}}}
	}

	require.NoError(t, s.commit(map[string]persist.Edit{}, withJournal("one")))
	saved := withJournal("one two")
	require.NoError(t, s.commit(map[string]persist.Edit{}, saved))
	var records []string
	require.NoError(t, file.ReadLog(journalName(saved.jobs[0]), func(record []byte) error {
		records = append(records, string(record))
		return nil
	}))
	assert.Equal(t, []string{"one", " two"}, records, "only the new end of a journal is written")

	require.NoError(t, file.Close())
	require.Error(t, s.commit(map[string]persist.Edit{}, withJournal("one two three")))
	assert.Same(t, saved, s.savedPosition)
}
