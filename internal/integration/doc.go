// Package integration is the root of a module that holds the tests which need a browser, a SQL server
// or engine/replica. It is a module of its own so that their drivers stay out of the root go.mod, and
// so out of every program that imports the engine.
//
// Run its tests with -count=1. They read files and build programs outside this module, and the go
// command's test cache does not see those change.
package integration
