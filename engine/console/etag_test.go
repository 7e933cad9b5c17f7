package console_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
	"github.com/shortlist/shortlist/engine/measure"
)

func (s shop) tagOf(address string) string {
	s.t.Helper()
	tag := s.get(address).Header().Get("ETag")
	require.NotEmpty(s.t, tag, address)
	return tag
}

func TestEachAnswerHasItsOwnTag(t *testing.T) {
	s, twin, seen := newShop(t), newShop(t), map[string]bool{}
	for _, address := range []string{
		api("query"), api("query", "show", "price"), api("query", "limit", "1"), api("facets"),
		api("facets", "facet", "label"), api("facets", "facet", "label", "search.label", "n1"),
		api("tab", "field", "region"), api("tab", "field", "region", "limit", "1"),
	} {
		tag := s.tagOf(address)
		assert.NotContains(t, seen, tag, address)
		assert.NotEqual(t, tag, twin.tagOf(address), "another database")
		seen[tag] = true
	}
}

func TestHeldTagGives304(t *testing.T) {
	s := newShop(t)
	for _, address := range []string{api("collections"), api("query"), api("facets"), api("tab", "field", "region"), "/", "/assets/main.js"} {
		tag := s.tagOf(address)
		for _, held := range []string{tag, "W/" + tag, `"other", ` + tag} {
			response := s.get(address, held)
			assert.Equal(t, http.StatusNotModified, response.Code, address)
			assert.Equal(t, tag, response.Header().Get("ETag"))
			assert.Equal(t, "private, no-cache", response.Header().Get("Cache-Control"))
			assert.Empty(t, response.Body.String())
		}
		assert.Equal(t, http.StatusOK, s.get(address, `"other"`).Code, address)
	}
	for _, address := range []string{api("explain"), api("stats"), "/metrics"} {
		assert.Equal(t, "no-store", s.get(address).Header().Get("Cache-Control"), address)
	}
}

func TestTagsFollowWritesAndLinks(t *testing.T) {
	s := newShop(t)
	store := measure.New(s.items)
	list, tab := api("query", "where", "region:South", "show", "title"), api("tab", "where", "region:South", "field", question)
	for _, step := range []struct {
		what  string
		write func() error
		moved map[string]bool
	}{
		{"an item outside the filter", func() error { return s.items.Put(item{ID: 1, Region: "North"}) }, map[string]bool{list: false, api("collections"): true}},
		{"a shown value", func() error { return s.items.Put(item{ID: firstID + 1, Region: "South"}) }, map[string]bool{list: true, tab: true}},
		{"a link", func() error { return store.Equate("region", "South", "Sur") }, map[string]bool{list: false, tab: true}},
		{"an item that only a link brings in", func() error { return s.items.Delete(firstID + 9) }, map[string]bool{list: false, tab: true}},
		{"an unlink", func() error { return store.Unlink("region", "South", "Sur") }, map[string]bool{tab: true}},
	} {
		before := map[string]string{}
		for address := range step.moved {
			before[address] = s.tagOf(address)
		}
		require.NoError(t, step.write())
		for address, moved := range step.moved {
			assert.Equal(t, moved, s.get(address, before[address]).Code == http.StatusOK, "%s: %s", step.what, address)
		}
	}
}

func TestATagNeverNamesTwoBodiesWhileWritesGoOn(t *testing.T) {
	s := newShop(t)
	var readers, writer sync.WaitGroup
	var bodies sync.Map
	done := make(chan struct{})
	writer.Go(func() {
		for i := 100; ; i++ {
			select {
			case <-done:
				return
			default:
				assert.NoError(t, s.items.Put(itemAt(i)))
			}
		}
	})
	for range 4 {
		readers.Go(func() {
			for range 150 {
				for _, address := range []string{api("tab", "field", "label", "by", "region"), api("query", "order", "-added", "show", "title")} {
					response := s.get(address)
					assert.Equal(t, http.StatusOK, response.Code)
					first, _ := bodies.LoadOrStore(response.Header().Get("ETag"), response.Body.String())
					assert.Equal(t, first, response.Body.String())
				}
			}
		})
	}
	readers.Wait()
	close(done)
	writer.Wait()
}

func TestAStarMatchesAnyAnswerThatIsNoError(t *testing.T) {
	db := engine.OpenMemory()
	_, err := engine.Define(db, "items", func(n int) int { return n }, engine.Tag("tag", func(n int) int { return n }))
	require.NoError(t, err)
	for address, want := range map[string]int{
		"/": http.StatusNotModified, "/api/query": http.StatusNotModified, "/api/tab?field=gone": http.StatusBadRequest,
	} {
		request, response := httptest.NewRequest(http.MethodGet, address, nil), httptest.NewRecorder()
		request.Header.Set("If-None-Match", "*")
		console.New(db).ServeHTTP(response, request)
		assert.Equal(t, want, response.Code, address)
	}
}
