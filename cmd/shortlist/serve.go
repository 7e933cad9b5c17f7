package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

// A serve holds the flags of "shortlist serve".
type serve struct {
	target
	addr string
}

func serveCommand() *cobra.Command {
	var s serve
	cmd := &cobra.Command{
		Use:   "serve --db X.db",
		Short: "Explore a database in the browser",
		Long: `Serve the console of a database until interrupted: a page for exploring it, a JSON API and metrics.
It changes nothing. It has no login, so by default only this machine can reach it.`,
		Example: `  shortlist serve --db books.db`,
		Args:    cobra.NoArgs,
		RunE: withOutput(func(cmd *cobra.Command, _ []string, out output) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
			defer stop()
			return s.withDB(func(db *engine.DB) error { return s.run(ctx, console.New(db), out) }, engine.ReadOnly())
		}),
	}
	s.addDBFlag(cmd)
	cmd.Flags().StringVar(&s.addr, "addr", "127.0.0.1:7878", "listen on `HOST:PORT`; port 0 takes any that is free")
	return cmd
}

func (s *serve) run(ctx context.Context, handler http.Handler, out output) error {
	listener, err := net.Listen("tcp", s.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr HOST:PORT", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	out.printf("Serving %s at %s\n", printable(s.path), browsable(*bound))
	if bound.IP.IsLoopback() {
		handler = onlyLocalHosts(handler)
	} else {
		out.printf("There is no login: anyone who can reach this address can read the whole index.\n")
	}
	if err := out.Flush(); err != nil {
		_ = listener.Close() // the first failure is the one to report
		return err
	}

	server := &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    256 << 10,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      30 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Requests under way get time to finish. The wait is short, because the connections that a browser
	// opens in advance also count as under way.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return server.Close()
	}
	return nil
}

// browsable returns a URL at which a browser on this machine reaches a listening address.
func browsable(addr net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String() + "/"
}

// onlyLocalHosts stops DNS rebinding, by which a foreign page points its own name at this machine and
// reads the console as its own origin. Such requests still have the foreign name as their Host.
func onlyLocalHosts(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		isLocal := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
		if !isLocal {
			http.Error(w, "this console answers only to localhost and loopback addresses", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
