package main

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
)

// requirePassword guards a handler with basic authentication, under any user name.
func requirePassword(password string, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(password)) // digests have one length, so timing does not tell the password's
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		if got := sha256.Sum256([]byte(given)); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="Shortlist console", charset="UTF-8"`)
			http.Error(w, "The console needs its password.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
