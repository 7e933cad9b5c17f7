package persist

import "golang.org/x/sys/windows"

// diskFull lists the errors of a write that found no room.
var diskFull = [...]error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED, windows.ERROR_FILE_TOO_LARGE}
