// Package need lets tests ask for data and servers that a machine may lack. It is part of the
// root module, so that the tests of every module in this repository can import it.
package need

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips a test for lack of something, except in CI, where that is a failure.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Data returns the path of a file of real data.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("SHORTLIST_DATA")
	if dir == "" {
		Missing(t, "SHORTLIST_DATA does not name the folder that holds "+name)
	}
	return filepath.Join(dir, name)
}
