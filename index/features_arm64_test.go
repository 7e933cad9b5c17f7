//go:build !purego

package index

// Every arm64 processor that Go runs on has NEON, so these are tested whatever package cpu finds.
func init() {
	wordKernels["neon"] = wordKernel{intersectNEON, uniteNEON, nonzeroWordsNEON, compareNEON}
}
