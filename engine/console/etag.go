package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

// entityTag digests all that some content depends on.
func entityTag(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(digest, "%d:%s", len(part), part) // a hash never fails
	}
	return fmt.Sprintf(`"%x"`, digest.Sum(nil)[:16])
}

// setTag lets the client, but no shared cache, keep an answer and ask whether it still stands.
func setTag(w http.ResponseWriter, tag string) {
	w.Header().Set("ETag", tag)
	w.Header().Set("Cache-Control", "private, no-cache")
}

// holds reports whether the client has the content with a tag. Tags are quoted, so a search finds one
// in a list, and also after a compressing proxy has marked it as weak.
func holds(r *http.Request, tag string) bool {
	return strings.Contains(strings.Join(r.Header.Values("If-None-Match"), ","), tag)
}
