package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	tuningPackage = "github.com/shortlist/shortlist/engine/internal/tuning"
	// These are relative to the root of the module, from which the command is run.
	tuningFile  = "engine/internal/tuning/tuning.go"
	numbersFile = "engine/internal/cliffs/numbers.go"
)

// rerunWithVariables runs this command again with the same arguments, built with an overlay in which the
// tuning numbers are variables.
func rerunWithVariables(ctx context.Context, out io.Writer) (err error) {
	source, err := os.ReadFile(tuningFile)
	if err != nil {
		return fmt.Errorf("run a sweep from the root of the module: %w", err)
	}
	variables, names, err := constantsToVariables(source)
	if err != nil {
		return err
	}
	list := fmt.Sprintf("package main\n\nimport %q\n\nvar numbers = []number{\n", tuningPackage)
	for _, name := range names {
		list += fmt.Sprintf("\tnumberAt(%q, &tuning.%s),\n", name, name)
	}
	list += "}\n"

	dir, err := os.MkdirTemp("", "shortlist-sweep-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	overlay, err := writeOverlay(dir, map[string][]byte{tuningFile: variables, numbersFile: []byte(list)})
	if err != nil {
		return err
	}

	args := append([]string{"run", "-overlay", overlay, "./" + filepath.Dir(numbersFile)}, os.Args[1:]...)
	command := exec.CommandContext(ctx, "go", args...)
	command.Stdout = out
	command.Stderr = os.Stderr
	return command.Run()
}

// constantsToVariables rewrites each block of typed constants in a file as variables, and returns their
// names. A block of untyped constants stays as it is.
func constantsToVariables(source []byte) (rewritten []byte, names []string, err error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, 0)
	if err != nil {
		return nil, nil, err
	}
	for _, declaration := range file.Decls {
		block, ok := declaration.(*ast.GenDecl)
		if !ok || block.Tok != token.CONST || block.Specs[0].(*ast.ValueSpec).Type == nil {
			continue
		}
		block.Tok = token.VAR
		for _, spec := range block.Specs {
			names = append(names, spec.(*ast.ValueSpec).Names[0].Name)
		}
	}
	var text bytes.Buffer
	err = format.Node(&text, positions, file)
	return text.Bytes(), names, err
}

// writeOverlay writes into a folder the replacements of some files, and then the file that tells the go
// command of them. It returns that file's path.
func writeOverlay(dir string, replacements map[string][]byte) (string, error) {
	paths := map[string]string{}
	for original, content := range replacements {
		paths[original] = filepath.Join(dir, filepath.Base(original))
		if err := os.WriteFile(paths[original], content, 0o600); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{paths})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}
