package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

// entityTag returns an ETag that is a hash of everything that some content depends on.
func entityTag(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(digest, "%d:%s", len(part), part) // a hash never fails
	}
	return fmt.Sprintf(`"%x"`, digest.Sum(nil)[:16])
}

// setETag lets the client cache an answer, provided that it revalidates it. Shared caches may not.
func setETag(w http.ResponseWriter, tag string) {
	w.Header().Set("ETag", tag)
	w.Header().Set("Cache-Control", "private, no-cache")
}

// clientHasETag reports whether If-None-Match lists an ETag. ETags are quoted, so a substring search
// finds one in a list, even after a compressing proxy has marked it as weak.
func clientHasETag(r *http.Request, tag string) bool {
	return strings.Contains(strings.Join(r.Header.Values("If-None-Match"), ","), tag)
}

// clientTakesAnyETag reports whether If-None-Match is *, which matches whatever answer is no error.
func clientTakesAnyETag(r *http.Request) bool { return r.Header.Get("If-None-Match") == "*" }
