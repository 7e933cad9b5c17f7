// Petitions is an example site: SQLite holds the rows, and Shortlist makes every list.
// docs/example.md says what each file shows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// options holds the settings from the flags and the environment.
type options struct {
	address, folder string
	petitions       int
	rebuildEvery    time.Duration
	consolePassword string
}

func main() {
	o := options{consolePassword: os.Getenv("PETITIONS_CONSOLE_PASSWORD")}
	flag.StringVar(&o.address, "addr", "127.0.0.1:8080", "the `address` to listen on; port 0 picks a free one")
	flag.StringVar(&o.folder, "data", "data", "the `folder` for the database and the index")
	flag.IntVar(&o.petitions, "petitions", 10_000, "how many to generate, on the first start")
	flag.DurationVar(&o.rebuildEvery, "rebuild", 0, "how often to rebuild the index as well, which it does not need; 0 is never")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // With the handler removed, a second signal ends the process at once.
	if err := run(ctx, o, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "petitions:", err)
		os.Exit(1)
	}
}

// run checks the options, opens the site and serves it until ctx ends.
func run(ctx context.Context, o options, arguments []string) error {
	switch {
	case len(arguments) > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", arguments[0])
	case o.petitions < 0:
		return fmt.Errorf("-petitions must not be negative, but is %d", o.petitions)
	case o.rebuildEvery < 0:
		return fmt.Errorf("-rebuild must not be negative, but is %s", o.rebuildEvery)
	}
	listener, err := net.Listen("tcp", o.address)
	if err != nil {
		return fmt.Errorf("%w; -addr sets another address", err)
	}
	s, err := openSite(ctx, o.folder, o.petitions, slog.Default())
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	fmt.Printf("Serving on http://%s\n", listener.Addr())
	err = s.serve(ctx, listener, o)
	return errors.Join(err, s.close())
}

// serve answers requests until ctx ends. It then lets the
// requests in progress finish.
func (s *site) serve(ctx context.Context, listener net.Listener, o options) error {
	server := &http.Server{
		Handler:        s.routes(o.consolePassword),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 32 << 10,
	}
	group, ctx := errgroup.WithContext(ctx)
	if o.rebuildEvery > 0 {
		group.Go(func() error { return s.index.rebuildEvery(ctx, o.rebuildEvery) })
	}
	group.Go(func() error {
		err := server.Serve(listener)
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return err
	})
	group.Go(func() error {
		<-ctx.Done()
		return shutDown(context.WithoutCancel(ctx), server)
	})
	return group.Wait()
}

// shutDown waits for the requests in progress, and closes their connections if they take too long.
func shutDown(ctx context.Context, server *http.Server) error {
	const gracePeriod = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, gracePeriod)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("wait for the last requests: %w", err), server.Close())
	}
	return nil
}
