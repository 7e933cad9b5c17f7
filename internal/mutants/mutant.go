package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const module = "github.com/shortlist/shortlist/"

var targets = []string{"./index", "./sorted", "./persist", "./engine/internal/...", "./engine/mirror/internal/...", "./cmd/shortlist/internal/..."}

// spared matches the packages that only serve tests and benchmarks, or only steer speed.
var spared = regexp.MustCompile(`/(cliffs|fixture|tuning)$`)

// replacements are the changes that gremlins makes by default.
var replacements = map[token.Token][]token.Token{
	token.ADD: {token.SUB},
	token.SUB: {token.ADD},
	token.MUL: {token.QUO},
	token.QUO: {token.MUL},
	token.REM: {token.MUL},
	token.INC: {token.DEC},
	token.DEC: {token.INC},
	token.EQL: {token.NEQ},
	token.NEQ: {token.EQL},
	token.LSS: {token.LEQ, token.GEQ},
	token.LEQ: {token.LSS, token.GTR},
	token.GTR: {token.GEQ, token.LEQ},
	token.GEQ: {token.GTR, token.LSS},
}

type goPackage struct {
	ImportPath, Dir string
	GoFiles         []string
	TestGoFiles     []string
	XTestGoFiles    []string
}

func listPackages(ctx context.Context, patterns ...string) ([]goPackage, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-json"}, patterns...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	var packages []goPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// A mutant is the source with one operator replaced.
type mutant struct {
	file     string // from the module's root, with slashes
	at       token.Position
	from, to token.Token
}

func (m mutant) String() string {
	return fmt.Sprintf("%s:%d:%d: %s to %s", m.file, m.at.Line, m.at.Column, m.from, m.to)
}

// source returns the whole of the changed file.
func (m mutant) source() ([]byte, error) {
	original, err := os.ReadFile(m.at.Filename)
	if err != nil {
		return nil, err
	}
	end := m.at.Offset + len(m.from.String())
	return slices.Concat(original[:m.at.Offset], []byte(m.to.String()), original[end:]), nil
}

func findMutants(packages []goPackage) ([]mutant, error) {
	var mutants []mutant
	files := token.NewFileSet()
	for _, p := range packages {
		for _, name := range p.GoFiles {
			syntax, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, 0)
			if err != nil {
				return nil, err
			}
			file := path.Join(strings.TrimPrefix(p.ImportPath, module), name)
			for node := range ast.Preorder(syntax) {
				operator, pos := operatorOf(node)
				for _, to := range replacements[operator] {
					mutants = append(mutants, mutant{file: file, at: files.Position(pos), from: operator, to: to})
				}
			}
		}
	}
	return mutants, nil
}

func operatorOf(node ast.Node) (token.Token, token.Pos) {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.Op, node.OpPos
	case *ast.UnaryExpr:
		return node.Op, node.OpPos
	case *ast.IncDecStmt:
		return node.Tok, node.TokPos
	}
	return token.ILLEGAL, token.NoPos
}
