//go:build unix

package mirrortest

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
)

// patience is spent only by a test that fails.
const patience = 90 * time.Second

// A site is one server's index of a blog, with its mirror.
type site struct {
	*mirror.Mirror
	t        testing.TB
	database *database
	path     string // "" for an index with no file
	index    *engine.DB
	posts    *engine.Collection[post, int64]

	config mirror.Config[post, int64]
	fields []engine.Field[post]
	// loads counts the calls of All, and read the ids given to ByID.
	loads, read atomic.Int64
}

func postID(p post) int64 { return p.ID }

func postFields() []engine.Field[post] {
	return []engine.Field[post]{
		engine.Tag("title", func(p post) string { return p.Title }),
		engine.Number("score", func(p post) int64 { return p.Score }),
		engine.Tag("category", func(p post) string { return p.Category }),
		engine.Tags("tags", func(p post) []string { return p.Tags }),
	}
}

// newSite returns a site with a file of its own, which has not been started.
func (d *database) newSite() *site {
	s := &site{t: d.t, database: d, path: filepath.Join(d.t.TempDir(), "index.db"), fields: postFields()}
	s.config = mirror.Config[post, int64]{
		Changes: d.changes(d.blogTables()...),
		All: func(ctx context.Context) iter.Seq2[post, error] {
			s.loads.Add(1)
			return engine.SQL(ctx, d, scanPost, d.selectPosts())
		},
		ByID: func(ctx context.Context, ids []int64) iter.Seq2[post, error] {
			s.read.Add(int64(len(ids)))
			return byID(ctx, d, scanPost, d.selectPosts(), "id", ids)
		},
	}
	d.t.Cleanup(s.stop)
	return s
}

func (d *database) startSite() *site { return d.newSite().start() }

func (s *site) context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	return ctx
}

// tryStart opens the index, unless it is open, and starts the mirror.
func (s *site) tryStart() (err error) {
	if s.index == nil && s.path == "" {
		s.index = engine.OpenMemory()
	} else if s.index == nil {
		s.index, err = engine.Open(s.path, engine.LossWindow(100*time.Millisecond))
		require.NoError(s.t, err)
	}
	if s.posts == nil {
		s.posts, err = engine.Define(s.index, "posts", postID, s.fields...)
		require.NoError(s.t, err)
	}
	s.Mirror, err = mirror.Start(s.context(), s.posts, s.config)
	return err
}

func (s *site) start() *site {
	s.t.Helper()
	require.NoError(s.t, s.tryStart())
	return s
}

func (s *site) stop() {
	if s.Mirror != nil {
		require.NoError(s.t, s.Close())
	}
	if s.index != nil {
		require.NoError(s.t, s.index.Close())
	}
	s.Mirror = nil
	s.index = nil
	s.posts = nil
}

func (s *site) catchUp() {
	s.t.Helper()
	require.NoError(s.t, s.CatchUp(s.context()))
}

// contents returns a line for each post of the index. It shares no code with Mirror.Check.
func (s *site) contents() []string {
	view := s.posts.View()
	ids := collect(s.t, view.All(context.Background(), engine.Query{}))
	lines := make([]string, len(ids))
	for i, id := range ids {
		lines[i] = fmt.Sprint(id)
	}
	for _, field := range []string{"title", "score", "category", "tags"} {
		values, err := view.Values(context.Background(), field, ids...)
		require.NoError(s.t, err)
		for i := range ids {
			lines[i] += fmt.Sprint(" ", values[i])
		}
	}
	return lines
}

// contents returns a line for each post of the tables.
func (d *database) contents() []string {
	lines := []string{}
	for _, p := range collect(d.t, engine.SQL(context.Background(), d, scanPost, d.selectPosts()+" ORDER BY id")) {
		lines = append(lines, fmt.Sprintf("%d [%s] [%d] [%s] %v", p.ID, p.Title, p.Score, p.Category, p.Tags))
	}
	return lines
}

// requireInStep catches up, and checks that the index equals the tables.
func (s *site) requireInStep() {
	s.t.Helper()
	s.catchUp()
	require.Equal(s.t, s.database.contents(), s.contents())
}

// after runs each statement, and checks that the index follows it.
func (s *site) after(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		s.database.run(statement)
		s.catchUp()
		require.Equal(s.t, s.database.contents(), s.contents(), "after %s", statement)
	}
}

func (s *site) requireLoads(want int) {
	s.t.Helper()
	require.EqualValues(s.t, want, s.loads.Load(), "loads; the last error was: %v", s.Status().LastError)
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "never: %s", what)
	}
}

// backUp writes a copy of the index, and returns its path.
func (s *site) backUp() string {
	file, err := os.Create(filepath.Join(s.t.TempDir(), "backup.db"))
	require.NoError(s.t, err)
	require.NoError(s.t, s.index.Backup(file))
	require.NoError(s.t, file.Close())
	return file.Name()
}

// A scenario is a test that every kind of source should pass.
type scenario func(t *testing.T, d *database)

// runScenarios runs each scenario in a new database of each kind. Those of a kind share one server.
func runScenarios(t *testing.T, kinds []kind, scenarios map[string]scenario) {
	t.Parallel()
	for _, k := range kinds {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			server := startServer(t, k)
			for name, run := range scenarios {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					run(t, newDatabase(t, k, server))
				})
			}
		})
	}
}
