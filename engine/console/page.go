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

// contentTypes is used instead of the system's MIME table, which may be wrong. A browser refuses to
// run a module that is served with the wrong type.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

const pageFile = "index.html"

// isAsset reports whether a file is served under assets/. The page itself is not.
func isAsset(name string) bool {
	if name == kindsFile {
		return true
	}
	info, err := fs.Stat(assets, "assets/"+name)
	return err == nil && !info.IsDir() && name != pageFile
}

// readAsset returns the content of the page, or of a file for which isAsset is true.
func readAsset(name string) []byte {
	if name == kindsFile {
		return kindsModule()
	}
	content, _ := assets.ReadFile("assets/" + name) // the caller knows that it exists
	return content
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	content := readAsset(name)
	tag := entityTag(string(content))
	setETag(w, tag)
	if clientHasETag(r, tag) || clientTakesAnyETag(r) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) // fails only if the client has gone
}

// servePage serves the page if the browser's address ends in a slash, which the page's relative links
// need. Otherwise it redirects to the address with a slash.
func servePage(w http.ResponseWriter, r *http.Request) {
	// RequestURI has the browser's address, because http.StripPrefix leaves it alone.
	address := cmp.Or(r.RequestURI, r.URL.RequestURI())
	requestPath, _, _ := strings.Cut(address, "?")
	if strings.HasSuffix(requestPath, "/") {
		serveAsset(w, r, pageFile)
		return
	}
	location := strings.TrimSuffix("./"+path.Base(requestPath)+"/?"+r.URL.RawQuery, "?")
	// http.Redirect would make the location absolute, using a path that may have lost its prefix.
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusFound)
}
