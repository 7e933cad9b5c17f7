package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/cover"
)

// A suite is the tests of one package, with what they reach when nothing is changed.
type suite struct {
	folder string // from the module's root, with slashes
	took   time.Duration
	blocks map[string][]cover.ProfileBlock // by file, for the files of which it runs any part
}

// The mirror's sources are tested against real databases, by a suite that is too slow to run for other packages.
const databaseSuite = "internal/integration/mirrortest"

func (m mutant) needsDatabases() bool { return strings.HasPrefix(m.file, "engine/mirror/") }

// measureSuites runs every suite once, and returns them quickest first.
func measureSuites(ctx context.Context, mutated []goPackage, chosen []mutant) ([]suite, error) {
	packages, err := listPackages(ctx, "./index", "./sorted", "./persist", "./engine/...", "./cmd/...")
	if err != nil {
		return nil, err
	}
	var folders []string
	if slices.ContainsFunc(chosen, mutant.needsDatabases) {
		folders = append(folders, databaseSuite)
	}
	for _, p := range packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			folders = append(folders, strings.TrimPrefix(p.ImportPath, module))
		}
	}
	var covered []string
	for _, p := range mutated {
		covered = append(covered, p.ImportPath)
	}

	var suites []suite
	for _, folder := range folders {
		s, err := measure(ctx, folder, covered)
		if err != nil {
			return nil, err
		}
		suites = append(suites, s)
	}
	slices.SortFunc(suites, func(a, b suite) int { return cmp.Compare(a.took, b.took) })
	return suites, nil
}

func measure(ctx context.Context, folder string, covered []string) (suite, error) {
	s := suite{folder: folder, blocks: map[string][]cover.ProfileBlock{}}
	scratch, err := makeScratch()
	if err != nil {
		return s, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	profile := filepath.Join(scratch, "profile")
	start := time.Now()
	output, err := s.command(ctx, scratch, "-coverprofile", profile, "-coverpkg", strings.Join(covered, ",")).CombinedOutput()
	if err != nil {
		return s, fmt.Errorf("the tests of %s fail with no mutant: %w\n%s", folder, err, output)
	}
	s.took = time.Since(start)

	files, err := cover.ParseProfiles(profile)
	if err != nil {
		return s, err
	}
	for _, f := range files {
		if slices.ContainsFunc(f.Blocks, func(b cover.ProfileBlock) bool { return b.Count > 0 }) {
			s.blocks[strings.TrimPrefix(f.FileName, module)] = f.Blocks
		}
	}
	return s, nil
}

// makeScratch returns a new folder that other users can enter, as the database servers must when root runs the tests.
func makeScratch() (string, error) {
	scratch, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return "", err
	}
	return scratch, os.Chmod(scratch, 0o711)
}

// command runs the suite, with its temporary files in scratch, since a test that crashes leaves them behind.
func (s suite) command(ctx context.Context, scratch string, flags ...string) *exec.Cmd {
	// A mutant may allocate without end, so a process gets 6 GiB.
	const script = `ulimit -d 6291456; exec go test -tags sqlite_fts5 -vet=off -count=1 -failfast -parallel 6 "$@" .`
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", script, "sh"}, flags...)...)
	cmd.Dir = s.folder
	cmd.Env = append(os.Environ(), "TMPDIR="+scratch, "RAPID_NOFAILFILE=true", "RAPID_SHRINKTIME=0s")
	return cmd
}

// reaches reports whether the suite may run the mutant's operator. Coverage has no block for
// a constant or for the condition of a case, so those count as reached with the rest of their file.
func (s suite) reaches(m mutant) bool {
	if s.folder == databaseSuite && !m.needsDatabases() {
		return false
	}
	blocks, runsFile := s.blocks[m.file]
	for _, b := range blocks {
		afterStart := cmp.Or(cmp.Compare(m.at.Line, b.StartLine), cmp.Compare(m.at.Column, b.StartCol)) >= 0
		beforeEnd := cmp.Or(cmp.Compare(m.at.Line, b.EndLine), cmp.Compare(m.at.Column, b.EndCol)) < 0
		if afterStart && beforeEnd {
			return b.Count > 0
		}
	}
	return runsFile
}

// suitesFor returns the suites that reach a mutant, that of its own package first.
func suitesFor(m mutant, suites []suite) []suite {
	var own, others []suite
	for _, s := range suites {
		switch {
		case !s.reaches(m):
		case s.folder == path.Dir(m.file):
			own = append(own, s)
		default:
			others = append(others, s)
		}
	}
	return append(own, others...)
}
