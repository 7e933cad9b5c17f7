// Package sqltest tests the engine and the tool against real SQL databases. It is a module of its
// own, to keep their drivers out of every program that imports the engine.
package sqltest
