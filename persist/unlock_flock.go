//go:build unix && !aix && !solaris

package persist

import (
	"os"
	"syscall"
)

// unlock releases bbolt's lock explicitly. Closing the file does not release it while a memory map
// of the file remains.
func unlock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
