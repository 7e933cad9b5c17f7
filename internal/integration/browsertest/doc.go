// Package browsertest tests the console and the example site in a real browser.
//
// If SHORTLIST_SCREENSHOTS names a folder, the tests save pictures of the pages there.
package browsertest
