//go:build !unix || aix || solaris

package persist

import "os"

// unlock has nothing to do where closing the file releases bbolt's lock.
func unlock(*os.File) error { return nil }
