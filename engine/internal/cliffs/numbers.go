package main

// numbers is empty in an ordinary build, in which the tuning numbers are constants. For a sweep, this file
// is replaced with one that lists them. See overlay.go.
var numbers []number
