package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
)

// A postgresServer is a PostgreSQL process that this program started. It listens only on a Unix socket.
type postgresServer struct {
	*pgx.Conn
	process *exec.Cmd
}

func findInitdb() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		return path, nil
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return debian[0], nil
	}
	return "", errors.New("PostgreSQL's initdb is not installed")
}

// startPostgres starts a server in dir, with memory enough to hold all its data.
func startPostgres(ctx context.Context, dir string) (*postgresServer, error) {
	initdb, err := findInitdb()
	if err != nil {
		return nil, err
	}
	data := filepath.Join(dir, "postgres")
	create := exec.CommandContext(ctx, initdb, "-D", data, "--username=peers", "--auth=trust", "--no-sync", "--no-locale")
	server := exec.CommandContext(ctx, filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-k", data, "-h", "", "-F",
		"-c", "shared_buffers=1536MB", "-c", "work_mem=256MB", "-c", "maintenance_work_mem=512MB", "-c", "random_page_cost=1", "-c", "jit=off")
	if err := avoidRoot(dir, create, server); err != nil {
		return nil, err
	}
	if output, err := create.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	s := &postgresServer{process: server}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		s.Conn, err = pgx.Connect(ctx, "user=peers dbname=postgres port=5432 host="+data)
		if err == nil {
			return s, nil
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			s.stop()
			return nil, fmt.Errorf("PostgreSQL did not start: %w", err)
		}
	}
}

// stop ends the server. It ignores errors, because the server's data is thrown away.
func (s *postgresServer) stop() {
	_ = s.process.Process.Signal(os.Interrupt)
	_ = s.process.Wait()
}
