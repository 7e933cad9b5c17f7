// Package engine is an index that a server links in. It answers "which ids match these conditions,
// in this order, on this page" in microseconds; the server then fetches those rows from its own
// database by primary key.
//
// [Open] a file, [Define] a collection over your own type, fill it with [Collection.Rebuild], keep
// it fresh with [Collection.Put], and ask it with [Collection.Find].
//
// Everything is safe for concurrent use unless it says otherwise. Reads take no lock, never wait
// for a writer and see whole transactions. A write is visible, and on the disk, when it returns.
package engine
