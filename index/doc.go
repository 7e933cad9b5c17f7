// Package index holds sets of rows, and the columns that map a row back to its value.
//
// A row is a dense uint32. A [Set] takes the cheapest of three forms: a slice when it is tiny, a
// Roaring bitmap when it is sparse, and pages of plain words ([Dense]) from about 3% density,
// where a [Scratch] intersects any number of sets in one fused pass.
//
// Sets, columns and arrays are persistent values: assigning one takes a snapshot, and changes made
// through an [Edit] copy only the pages they touch. Any number of goroutines may read a snapshot
// while one writer edits a copy of it.
//
// Applications use package engine. This package is one of its building blocks.
package index
