//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
)

// avoidRoot gives a folder and some commands to the user nobody if this is root, as whom PostgreSQL does not run.
func avoidRoot(dir string, commands ...*exec.Cmd) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	for _, command := range commands {
		command.Dir = dir
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
