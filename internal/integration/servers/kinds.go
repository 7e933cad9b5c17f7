//go:build unix

package servers

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"

	"github.com/shortlist/shortlist/internal/need"
)

// find returns a program from the PATH, or from where Debian puts it.
func find(t testing.TB, name, debian string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	paths, _ := filepath.Glob(filepath.Join(debian, name))
	if len(paths) == 0 {
		need.Missing(t, name+" is not installed")
	}
	return paths[0]
}

// Postgres starts PostgreSQL with some settings, each as name=value. Its superuser is "test". It does not
// sync its files unless a setting says so, which a killed process does not need.
func Postgres(t testing.TB, settings ...string) *Server {
	initdb := find(t, "initdb", "/usr/lib/postgresql/*/bin")
	s := newServer(t)
	s.Driver = "pgx"
	s.adminDB = "postgres"
	s.stopSignal = syscall.SIGINT
	s.Address = func(database string) string {
		return fmt.Sprintf("host=%s port=5432 user=test dbname=%s", s.Dir, database)
	}
	s.Run(initdb, "-D", s.Data(), "--username=test", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale")
	s.arguments = []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", s.Data(), "-k", s.Dir, "-h", "", "-p", "5432", "-F"}
	for _, setting := range settings {
		s.arguments = append(s.arguments, "-c", setting)
	}
	s.Start()
	return s
}

// MariaDB starts MariaDB. Its superuser is "root".
func MariaDB(t testing.TB) *Server {
	install := find(t, "mariadb-install-db", "/usr/bin")
	daemon := find(t, "mariadbd", "/usr/sbin")
	s := newServer(t)
	socket := filepath.Join(s.Dir, "socket")
	s.Driver = "mysql"
	s.adminDB = "mysql"
	s.stopSignal = syscall.SIGTERM
	s.Address = func(database string) string { return "root@unix(" + socket + ")/" + database }
	// A commit is written but not synced, which is enough to outlive a killed process.
	common := []string{"--no-defaults", "--datadir=" + s.Data(), "--tmpdir=" + s.Dir, "--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=2"}
	s.Run(append(append([]string{install}, common...), "--auth-root-authentication-method=normal", "--skip-test-db")...)
	s.arguments = append(append([]string{daemon}, common...), "--skip-networking", "--socket="+socket, "--character-set-server=utf8mb4")
	s.Start()
	return s
}
