//go:build !purego

package index

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"
)

// A virtual machine may offer any mix of features, so none implies another.
func TestEachKernelIsGuardedByEveryFeatureThatItUses(t *testing.T) {
	checkGuards(t, "kernel_amd64.s")
	checkGuards(t, "kernel_avx512_amd64.s")
}

// Each kernel that this processor can run is tested, and not only the one that it prefers.
func init() {
	if cpu.X86.HasAVX2 {
		wordKernels["avx2"] = wordKernel{intersectAVX2, uniteAVX2, nonzeroWordsAVX2, compareAVX2}
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX2 {
		wordKernels["avx512"] = wordKernel{intersectAVX512, uniteAVX2, nonzeroWordsAVX512, compareAVX512}
	}
}

func checkGuards(t *testing.T, path string) {
	instructions := map[string]*regexp.Regexp{
		"HasAVX2":            regexp.MustCompile(`\bY\d`),
		"HasAVX512F":         regexp.MustCompile(`\bZ\d`),
		"HasAVX512VPOPCNTDQ": regexp.MustCompile(`\bVPOPCNT`),
		"HasBMI1":            regexp.MustCompile(`\b(TZCNT|BLSR|BLSI|BEXTR|ANDN)[LQ]\b`),
		"HasBMI2":            regexp.MustCompile(`\b(SHRX|SHLX|SARX|RORX|BZHI|PDEP|PEXT)[LQ]\b`),
		"HasPOPCNT":          regexp.MustCompile(`\bPOPCNT[LQ]\b`),
	}
	assembly, err := os.ReadFile(path)
	require.NoError(t, err)
	assembly = regexp.MustCompile(`//.*`).ReplaceAll(assembly, nil)
	macros := regexp.MustCompile(`(?m)^#define (\w+)(?:.*\\\n)*.*`)
	definitions := macros.FindAllStringSubmatch(string(assembly), -1)
	callers := namesInEachFunction(t, "kernel_amd64.go")

	kernels := strings.Split(macros.ReplaceAllString(string(assembly), ""), "TEXT ·")[1:]
	require.NotEmpty(t, kernels)
	for _, code := range kernels {
		kernel, _, _ := strings.Cut(code, "(")
		for _, macro := range slices.Backward(definitions) { // a macro uses only earlier ones
			if regexp.MustCompile(`\b` + macro[1] + `\b`).MatchString(code) {
				code += "\n" + macro[0]
			}
		}
		for _, names := range callers {
			for feature, pattern := range instructions {
				if slices.Contains(names, kernel) && pattern.MatchString(code) {
					assert.Contains(t, names, feature, "the call of %s", kernel)
				}
			}
		}
	}
}

func namesInEachFunction(t *testing.T, path string) (functions [][]string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	require.NoError(t, err)
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		var names []string
		for node := range ast.Preorder(function.Body) {
			if name, ok := node.(*ast.Ident); ok {
				names = append(names, name.Name)
			}
		}
		functions = append(functions, names)
	}
	return functions
}
