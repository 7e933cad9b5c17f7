// Package sorted keeps rows in order: by key ([Keys]), or by score and then key ([Set]).
//
// An order is a B-tree over blocks of up to 512 rows, with the scores and keys in columns beside it.
// A tree item for each row would cost 19 to 36 bytes and 12 to 23 ns a step. Blocks cost 4 bytes a
// row, are read as plain slices, and can be counted or skipped whole.
//
// The types are persistent values, as in package index, with one more rule: only one goroutine at
// a time may edit copies of the same value.
//
// Applications use package engine. This package is one of its building blocks.
package sorted
