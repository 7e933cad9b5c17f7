package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMountsUnderAnyPrefix(t *testing.T) {
	h := newShop(t).handler
	for _, prefix := range []string{"", "/debug/shortlist", "/api/console", "/assets", "/a%20b/x:y"} {
		plain := strings.ReplaceAll(prefix, "%20", " ")
		mux, stripping := http.NewServeMux(), http.NewServeMux()
		mux.Handle(prefix+"/", h)
		stripping.Handle(prefix+"/", http.StripPrefix(plain+"/", h))
		for name, mounted := range map[string]http.Handler{
			"a router that leaves the path": h, "ServeMux": mux, "StripPrefix": http.StripPrefix(plain, h), "StripPrefix with its slash": stripping,
		} {
			t.Run(name+" at "+prefix, func(t *testing.T) {
				server := httptest.NewServer(mounted)
				defer server.Close()
				for path, want := range map[string]string{
					"?view=plan": "<title>Shortlist", "/?view=plan": "<title>Shortlist", "/assets/main.js": "import",
					"/api/query": `"total":100`, "/metrics": `shortlist_items{collection="shop"} 100`,
				} {
					request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+prefix+path, nil)
					require.NoError(t, err)
					request.Header.Set("Accept", "text/html,*/*")
					response, err := server.Client().Do(request)
					require.NoError(t, err)
					body, err := io.ReadAll(response.Body)
					require.NoError(t, err)
					require.NoError(t, response.Body.Close())
					assert.Contains(t, string(body), want, path)
					assert.Equal(t, prefix+"/"+strings.TrimPrefix(path, "/"), response.Request.URL.RequestURI())
				}
			})
		}
	}
}

func TestServesOnlyItsOwnFilesUnderAStrictPolicy(t *testing.T) {
	s := newShop(t)
	header := s.get("/").Header()
	assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, header.Get("Content-Security-Policy"), "unsafe")
	assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
	for _, address := range []string{"/assets/nope.js", "/assets/index.html", "/assets/.."} {
		assert.Contains(t, s.refusal(address, http.StatusNotFound), "no route")
	}
}

func TestRefusesOtherMethods(t *testing.T) {
	s := newShop(t)
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		response := httptest.NewRecorder()
		s.handler.ServeHTTP(response, httptest.NewRequest(method, api("query"), strings.NewReader("{}")))
		assert.Contains(t, decode[struct{ Error string }](t, response, http.StatusMethodNotAllowed).Error, "read-only")
		assert.Equal(t, "GET, HEAD", response.Header().Get("Allow"))
	}
}
