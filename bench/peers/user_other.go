//go:build !unix

package main

import "os/exec"

func avoidRoot(string, ...*exec.Cmd) error { return nil }
