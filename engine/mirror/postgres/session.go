package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

const connectTimeout = 10 * time.Second

// The server's codes for the errors that are handled.
const (
	invalidAuthorization       = "28000"
	invalidPassword            = "28P01"
	unknownDatabase            = "3D000"
	insufficientPrivilege      = "42501"
	undefinedObject            = "42704"
	tooManyConnections         = "53300"
	configurationLimitExceeded = "53400"
)

func hasCode(err error, codes ...string) bool {
	fromServer, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, fromServer.Code)
}

// A session is an ordinary connection, for all that is not the stream itself.
type session struct {
	conn *pgx.Conn
}

// config returns the settings that both kinds of connection share.
func (s *source) config() (*pgx.ConnConfig, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	pool, err := pgxpool.ParseConfig(s.url) // It also takes the settings of a pool, which the server would refuse.
	if err != nil {
		return nil, capture.Setup("the connection string: %w", err)
	}
	config := pool.ConnConfig
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	settings := config.RuntimeParams
	delete(settings, "replication")
	settings["application_name"] = s.applicationName()
	settings["client_encoding"] = "UTF8"
	settings["bytea_output"] = "hex"
	settings["synchronous_commit"] = "local" // Our own few writes must be flushed, and must wait for no standby.
	settings["default_transaction_isolation"] = "read committed"
	settings["statement_timeout"] = "0" // Creating a slot waits for the transactions that are open.
	settings["lock_timeout"] = "0"
	return config, nil
}

// applicationName replaces any that the connection string has, which might be a synchronous standby's.
func (s *source) applicationName() string { return "shortlist_mirror_" + s.name }

func (s *source) connect(ctx context.Context) (*session, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if hasCode(err, invalidAuthorization, invalidPassword, unknownDatabase) {
		return nil, capture.Setup("%w", err)
	}
	if err != nil {
		return nil, err
	}
	return &session{conn: conn}, nil
}

// connectForReplication returns a connection that can create a slot and stream from it.
func (s *source) connectForReplication(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := s.config()
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["replication"] = "database"
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	switch {
	case hasCode(err, insufficientPrivilege):
		return nil, capture.Setup("%w; run: ALTER ROLE %s REPLICATION;", err, capture.Quote(config.User))
	case hasCode(err, tooManyConnections):
		return nil, fmt.Errorf("%w; run: ALTER SYSTEM SET max_wal_senders = 20; or more, and restart the server", err)
	}
	return conn, err
}

func closeConnection(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), capture.CloseTimeout)
	defer cancel()
	_ = conn.Close(ctx) // The connection is closed even if the server cannot be told.
}

func (c *session) close() { closeConnection(c.conn.PgConn()) }

// row runs a query, and scans its one row.
func (c *session) row(ctx context.Context, query string, args []any, destinations ...any) error {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	return c.conn.QueryRow(ctx, query, args...).Scan(destinations...)
}

// text implements [capture.QueryText].
func (c *session) text(ctx context.Context, query string, args ...any) (text string, err error) {
	err = c.row(ctx, query, args, &text)
	return text, err
}

func (c *session) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	_, err := c.conn.Exec(ctx, statement, args...)
	return err
}

// checkServer refuses a server that cannot stream its changes.
func (c *session) checkServer(ctx context.Context) error {
	var version int
	var walLevel string
	var isStandby bool
	err := c.row(ctx, `SELECT current_setting('server_version_num')::int, current_setting('wal_level'), pg_is_in_recovery()`,
		nil, &version, &walLevel, &isStandby)
	switch {
	case err != nil:
		return err
	case version < 13_00_00:
		return capture.Setup("the server has version %d, and the mirror needs PostgreSQL 13 or later", version/1_00_00)
	case walLevel != "logical":
		return capture.Setup("wal_level is %s; run: ALTER SYSTEM SET wal_level = logical; and restart the server, or use mirror.Triggers", walLevel)
	case isStandby:
		return errors.New("the server is a standby, and the mirror must connect to the primary") // A failover may mend that.
	}
	return nil
}

// pollUntil asks a question again and again, at first quickly, until the answer is yes.
func pollUntil(ctx context.Context, done func() (bool, error)) error {
	const shortest, longest = 100 * time.Microsecond, 100 * time.Millisecond
	for pause := shortest; ; pause = min(2*pause, longest) {
		if yes, err := done(); yes || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
