// Package browsertest tests the console and the example site in a real browser. It is a module of
// its own, to keep the browser's driver out of every program that imports the engine.
//
// If SHORTLIST_SCREENSHOTS names a folder, the tests save pictures of the pages there.
package browsertest
