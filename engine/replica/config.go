package replica

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	defaultTimeout       = 10 * time.Second
	defaultSnapshotEvery = 64 << 20
	defaultClusterCopies = 3
	maxCopies            = 5 // JetStream's own limit
)

// A Config says which index to share, and where.
type Config struct {
	// URL is one or more NATS servers, with commas between.
	URL string
	// Name is the same on all servers that share an index: up to 64 letters, digits, - and _.
	Name string
	// Connect has options for the connection, such as credentials and TLS.
	Connect []nats.Option
	// Copies is how many NATS servers keep the stream and the snapshots, if this server is the one to
	// create them. Zero means 3 in a cluster, and otherwise 1.
	Copies int
	// MustExist forbids this server to create the stream. Set it once the index is in use, so that if NATS
	// loses everything, a server with no file reports [ErrDiverged] and does not serve an empty index.
	MustExist bool
	// Timeout is how long a write, or Open, waits without progress. Zero means 10 seconds.
	Timeout time.Duration
	// SnapshotEvery is how many bytes of writes pass between snapshots. Zero means 64 MiB.
	SnapshotEvery int64
	// Logger is told when the stream is lost and found, and of snapshots. Nil logs nothing.
	Logger *slog.Logger
}

var validName = regexp.MustCompile(`^[\w-]{1,64}$`)

// withDefaults checks the Config, and returns a copy with its zero fields filled in.
func (c Config) withDefaults() (Config, error) {
	switch {
	case c.URL == "":
		return c, errors.New("the URL of NATS is empty")
	case !validName.MatchString(c.Name):
		return c, fmt.Errorf("the name %.100q is not 1 to 64 letters, digits, - and _", c.Name)
	case c.Copies < 0 || c.Copies > maxCopies || c.Timeout < 0 || c.SnapshotEvery < 0:
		return c, fmt.Errorf("the number of copies must be from 0 to %d, and Timeout and SnapshotEvery not negative", maxCopies)
	}
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.SnapshotEvery = cmp.Or(c.SnapshotEvery, defaultSnapshotEvery)
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	c.Logger = c.Logger.With("index", c.Name)
	return c, nil
}
