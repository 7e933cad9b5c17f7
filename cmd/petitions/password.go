package main

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
)

// requirePassword guards a handler with basic authentication, under any user name.
func requirePassword(password string, next http.Handler) http.Handler {
	// Digests all have the same length, so the time to compare them does not reveal the password's length.
	want := sha256.Sum256([]byte(password))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		got := sha256.Sum256([]byte(given))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="Shortlist console", charset="UTF-8"`)
			http.Error(w, "The console needs its password.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
