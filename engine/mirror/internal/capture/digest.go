package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest returns 16 characters that stand for some texts. Positions hold digests, so it must never change.
func Digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:8])
}

// DigestTables returns a digest of a source's configuration. A position is void under another one, because
// the changes that a new table had before it was listed were never captured.
func DigestTables(name string, tables []Table) string {
	texts := []string{name}
	for _, t := range tables {
		texts = append(texts, t.Name, t.ID, t.Items)
	}
	return Digest(texts...)
}
