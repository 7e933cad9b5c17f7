//go:build !windows

package persist

import "syscall"

// diskFull lists the errors of a write that found no room.
var diskFull = [...]error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
