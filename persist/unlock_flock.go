//go:build unix && !aix && !solaris

package persist

import (
	"os"
	"syscall"
)

// unlock releases bbolt's lock by hand. Closing the file would not, while a memory map of it is left.
func unlock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
