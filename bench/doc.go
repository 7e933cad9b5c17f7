// Package bench holds the benchmarks of the hot paths, through the public API:
//
//	go test -run '^$' -bench . ./bench
//
// The module in bench/peers runs the same workloads beside other systems.
package bench
