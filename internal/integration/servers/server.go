//go:build unix

package servers

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Server is a database server in a folder of its own. It is stopped and deleted when its test ends.
type Server struct {
	// Dir has the socket, the log, and the folder "data".
	Dir string
	// Driver is the name of its driver for database/sql.
	Driver string
	// Address returns the data source name of one of its databases.
	Address func(database string) string

	t          testing.TB
	credential *syscall.Credential // nil unless the test runs as root
	arguments  []string            // of the server's command
	adminDB    string              // a database that always exists
	stopSignal syscall.Signal
	process    *exec.Cmd // nil while it is stopped
}

func newServer(t testing.TB) *Server {
	dir, err := os.MkdirTemp("", "server") // t.TempDir is closed to other users, and its path is long
	require.NoError(t, err)
	s := &Server{t: t, Dir: dir}
	t.Cleanup(func() {
		s.Kill()
		require.NoError(t, os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 { // The servers refuse to run as root.
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		require.NoError(t, os.Chown(dir, uid, gid))
		s.credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	return s
}

// Data returns the folder of the server's files.
func (s *Server) Data() string { return filepath.Join(s.Dir, "data") }

func (s *Server) command(arguments ...string) *exec.Cmd {
	cmd := exec.Command(arguments[0], arguments[1:]...)
	cmd.Dir = s.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.credential}
	return cmd
}

// Run runs a program as the server's user.
func (s *Server) Run(arguments ...string) {
	output, err := s.command(arguments...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}

// Start starts the server, and waits until it answers.
func (s *Server) Start() {
	log, err := os.OpenFile(filepath.Join(s.Dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	require.NoError(s.t, err)
	defer func() { require.NoError(s.t, log.Close()) }()
	s.process = s.command(s.arguments...)
	s.process.Stdout = log
	s.process.Stderr = log
	require.NoError(s.t, s.process.Start())

	db, err := sql.Open(s.Driver, s.Address(s.adminDB))
	require.NoError(s.t, err)
	defer func() { require.NoError(s.t, db.Close()) }()
	for deadline := time.Now().Add(time.Minute); db.PingContext(context.Background()) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			s.t.Fatalf("the server does not start:\n%s", text)
		}
	}
}

// Stop shuts the server down cleanly.
func (s *Server) Stop() {
	require.NoError(s.t, s.process.Process.Signal(s.stopSignal))
	require.NoError(s.t, s.process.Wait())
	s.process = nil
}

// Kill ends the server and its children as kill -9 does.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	pid := s.process.Process.Pid
	_ = syscall.Kill(pid, syscall.SIGSTOP) // so that it starts no more children
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(pid)).Output()
	var pids []int
	for child := range strings.FieldsSeq(string(children)) {
		n, _ := strconv.Atoi(child)
		pids = append(pids, n)
		_ = syscall.Kill(n, syscall.SIGKILL)
	}
	// PostgreSQL does not start while a child still holds its shared memory. A dead one is a zombie here.
	for _, child := range pids {
		require.Eventually(s.t, func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(child)).Output()
			return len(state) == 0 || strings.Contains(string(state), "Z")
		}, time.Minute, time.Millisecond)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	_ = s.process.Wait() // It reports the signal.
	s.process = nil
}

// Connect returns a pool for one of the server's databases, which is closed when the given test ends.
func (s *Server) Connect(t testing.TB, database string) *sql.DB {
	db, err := sql.Open(s.Driver, s.Address(database))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() }) // It fails if the server was killed.
	return db
}

// Admin returns a pool for a database that always exists.
func (s *Server) Admin(t testing.TB) *sql.DB { return s.Connect(t, s.adminDB) }
