package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"time"
)

type outcome string

const (
	caught    outcome = "caught"    // a test failed or crashed
	hung      outcome = "hung"      // the tests did not end, which also counts as caught
	survived  outcome = "SURVIVED"  // tests ran it, and passed
	unreached outcome = "UNREACHED" // no test runs it
	invalid   outcome = "invalid"   // it does not compile
)

// try runs the suites that reach a mutant, until one fails.
func try(ctx context.Context, m mutant, suites []suite) (outcome, error) {
	scratch, err := makeScratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	overlay, err := writeOverlay(m, scratch)
	if err != nil {
		return "", err
	}
	if exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "./"+path.Dir(m.file)).Run() != nil {
		return invalid, ctx.Err()
	}

	result := unreached
	for _, s := range suitesFor(m, suites) {
		timeout := 3*s.took + 20*time.Second
		output, err := s.command(ctx, scratch, "-overlay", overlay, "-timeout", timeout.String()).CombinedOutput()
		if bytes.Contains(output, []byte("[build failed]")) {
			return invalid, ctx.Err()
		}
		if bytes.Contains(output, []byte("panic: test timed out")) {
			return hung, ctx.Err()
		}
		if err != nil {
			return caught, ctx.Err()
		}
		result = survived
	}
	return result, nil
}

// writeOverlay returns the path of a file that makes the go command compile the mutant.
func writeOverlay(m mutant, scratch string) (string, error) {
	source, err := m.source()
	if err != nil {
		return "", err
	}
	changed := filepath.Join(scratch, "mutant.go")
	if err := os.WriteFile(changed, source, 0o600); err != nil {
		return "", err
	}
	description, err := json.Marshal(map[string]map[string]string{"Replace": {m.at.Filename: changed}})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(scratch, "overlay.json")
	return overlay, os.WriteFile(overlay, description, 0o600)
}
