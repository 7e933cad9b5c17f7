// Package sqltest tests the engine and the tool against real SQL databases.
package sqltest
