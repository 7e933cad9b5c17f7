//go:build install && unix

package releasetest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A newcomer works in a folder outside the checkout, where the module's address leads to a bare clone
// of the last commit.
type newcomer struct {
	*testing.T
	home, checkout, url string
	env                 []string
}

func arrive(t *testing.T) *newcomer {
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	n := &newcomer{T: t, home: t.TempDir(), checkout: checkout}
	n.url = "file://" + filepath.Join(n.home, "shortlist.git")
	// A module cache of its own, filled from the usual one, keeps these commits out of that.
	proxy := "file://" + outputIn(t, ".", nil, "go", "env", "GOMODCACHE") + "/cache/download," + outputIn(t, ".", nil, "go", "env", "GOPROXY")
	n.env = append(os.Environ(), "GOBIN="+filepath.Join(n.home, "bin"), "GOMODCACHE="+filepath.Join(n.home, "modules"), "GOFLAGS=-modcacherw -trimpath",
		"GOPROXY="+proxy, "GOPRIVATE="+modulePrefix[:len(modulePrefix)-1], "GONOPROXY="+modulePrefix[:len(modulePrefix)-1], "GOSUMDB=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+n.url+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+strings.TrimSuffix(modulePrefix, "/"),
		"GIT_ALLOW_PROTOCOL=file")
	n.sh("git clone -q --bare " + checkout + " shortlist.git")
	return n
}

func (n *newcomer) sh(script string) string {
	n.Helper()
	cmd := exec.CommandContext(n.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = n.home, n.env
	output, err := cmd.CombinedOutput()
	require.NoError(n, err, "%s\n%s", script, output)
	return string(output)
}

// block returns the first block of a page that is in a language and has a text.
func (n *newcomer) block(page, language, text string) string {
	content, err := os.ReadFile(filepath.Join(n.checkout, page))
	require.NoError(n, err)
	for _, rest := range strings.Split(string(content), "```"+language+"\n")[1:] {
		if block, _, _ := strings.Cut(rest, "```"); strings.Contains(block, text) {
			return block
		}
	}
	require.FailNow(n, "no such block", "%s has none with %q", page, text)
	return ""
}

// program makes a new module with only the README's program, in which it replaces pairs of texts.
func (n *newcomer) program(folder string, replacements ...string) {
	source := n.block("README.md", "go", "package main")
	n.sh("mkdir " + folder + "; cd " + folder + "; go mod init example")
	require.NoError(n, os.WriteFile(filepath.Join(n.home, folder, "main.go"), []byte(strings.NewReplacer(replacements...).Replace(source)), 0o600))
}

// startNATS builds the server that engine/replica is tested with, and returns its URL.
func (n *newcomer) startNATS() string {
	binary := filepath.Join(n.home, "nats-server")
	outputIn(n.T, "engine/replica", nil, "go", "build", "-o", binary, "github.com/nats-io/nats-server/v2")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(n, err)
	require.NoError(n, listener.Close())
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	server := exec.CommandContext(n.Context(), binary, "-js", "-sd", filepath.Join(n.home, "nats"), "-a", host, "-p", port)
	require.NoError(n, server.Start())
	n.Cleanup(func() { _ = server.Wait() }) // the context has ended it
	return "nats://" + listener.Addr().String()
}

func TestInstall(t *testing.T) {
	const module, answer = "github.com/shortlist/shortlist", "[3 1] 2\n"
	n := arrive(t)
	shared := []string{
		`db, err := engine.Open("index.db")`, `db, _, err := replica.Open(context.Background(), "index.db", replica.Config{URL: "` + n.startNATS() + `", Name: "shop"})`,
		`"` + module + `/engine"`, `"` + module + `/engine"` + "\n" + `"` + module + `/engine/replica"`,
	}

	const postgres = module + "/engine/mirror/postgres"
	following := []string{
		`fmt.Println(page.IDs`, `_ = postgres.Changes("postgres://localhost/site", "site")` + "\n" + `fmt.Println(page.IDs`,
		`"` + module + `/engine"`, `"` + module + `/engine"` + "\n" + `"` + postgres + `"`,
	}

	t.Log("from a clone, as the README says")
	n.sh("git clone -q " + n.url + " clone; cd clone; go install ./cmd/shortlist")
	require.Contains(t, n.sh("bin/shortlist demo"), "Restored them")
	n.program("a")
	require.Contains(t, n.sh("cd a; go mod edit -replace "+module+"=../clone; go mod tidy; go run ."), answer)
	n.program("b", shared...)
	require.Contains(t, n.sh("cd b; go mod edit -replace "+module+"=../clone -replace "+module+"/engine/replica=../clone/engine/replica; go mod tidy; go run ."), answer)
	n.program("bp", following...)
	require.Contains(t, n.sh("cd bp; go mod edit -replace "+module+"=../clone -replace "+postgres+"=../clone/engine/mirror/postgres; go mod tidy; go run ."), answer)

	t.Log("a copy of the example, as its page says")
	n.sh(strings.ReplaceAll(n.block("docs/example.md", "sh", "cp -R"), "PATH", filepath.Join(n.home, "clone")))
	require.Contains(t, n.sh("mysite/mysite -h"), "-petitions")
	n.sh("go test -C mysite -run Home")

	t.Log("by the go command, from the git URL")
	require.Contains(t, n.sh("rm bin/shortlist; go install "+module+"/cmd/shortlist@HEAD; bin/shortlist demo --items 1000; bin/shortlist --version"), "version v0.")
	n.program("c")
	require.Contains(t, n.sh("cd c; go get "+module+"/engine@HEAD; go run ."), answer)
	n.program("d", shared...)
	require.Contains(t, n.sh("cd d; go get "+module+"/engine/replica@HEAD; go run ."), answer)
	n.program("dp", following...)
	require.Contains(t, n.sh("cd dp; go get "+postgres+"@HEAD; go run ."), answer)

	t.Log("from the packages")
	name := "shortlist-" + runtime.GOOS + "-" + runtime.GOARCH
	n.sh("make -C clone dist PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH + "; tar -xzf clone/dist/" + name + ".tar.gz")
	require.Contains(t, n.sh(name+"/shortlist demo"), "Restored them")
	n.sh("tar -xzf clone/dist/shortlist-source.tar.gz")
	n.program("e", shared...)
	require.Contains(t, n.sh("cd e; go mod edit -replace "+module+"=../shortlist -replace "+module+"/engine/replica=../shortlist/engine/replica; go mod tidy; go run ."), answer)
	n.program("ep", following...)
	require.Contains(t, n.sh("cd ep; go mod edit -replace "+module+"=../shortlist -replace "+postgres+"=../shortlist/engine/mirror/postgres; go mod tidy; go run ."), answer)
}
