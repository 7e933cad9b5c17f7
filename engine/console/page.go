package console

import (
	"cmp"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed assets
var assets embed.FS

// contentTypes stands in for the system's table, which may be wrong: a browser refuses a module of another type.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

const pageFile = "index.html"

func isAsset(name string) bool {
	info, err := fs.Stat(assets, "assets/"+name)
	return err == nil && !info.IsDir() && name != pageFile
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	content, _ := assets.ReadFile("assets/" + name) // the caller knows that it exists
	tag := entityTag(string(content))
	setTag(w, tag)
	if holds(r, tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // fails only if the client has gone
}

// servePage first makes the browser's address end in a slash, which the page's relative links need.
// That address is in RequestURI, which http.StripPrefix leaves alone.
func servePage(w http.ResponseWriter, r *http.Request) {
	asked, _, _ := strings.Cut(cmp.Or(r.RequestURI, r.URL.RequestURI()), "?")
	if strings.HasSuffix(asked, "/") {
		serveAsset(w, r, pageFile)
		return
	}
	// http.Redirect would make this absolute, from a path that may have lost its prefix.
	w.Header().Set("Location", strings.TrimSuffix("./"+path.Base(asked)+"/?"+r.URL.RawQuery, "?"))
	w.WriteHeader(http.StatusFound)
}
