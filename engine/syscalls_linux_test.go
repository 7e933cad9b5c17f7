package engine_test

import (
	"bytes"
	"os"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/shortlist/shortlist/internal/need"
)

// storageCalls are the system calls by which data reaches the disk.
var storageCalls = map[int32]string{
	unix.SYS_PWRITE64: "write", unix.SYS_FDATASYNC: "sync", unix.SYS_FSYNC: "sync", unix.SYS_FTRUNCATE: "resize", unix.SYS_LINKAT: "link",
}

// A disk decides the outcome of this process's storage calls, by way of a seccomp filter. The real
// bbolt then runs on a real file, and the product needs no hook for tests.
type disk struct {
	sync.Mutex
	decide func(call string) unix.Errno // nil or 0 lets the call run
}

func (d *disk) set(decide func(call string) unix.Errno) {
	d.Lock()
	defer d.Unlock()
	d.decide = decide
}

// interceptStorage cannot be undone, so it is for a process that runs one test.
func interceptStorage(t *testing.T) *disk {
	program := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for number := range storageCalls {
		program = append(program,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(number), Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC |
		unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	if errno != 0 {
		need.Missing(t, "this kernel has no seccomp notifications: "+errno.Error())
	}
	d := new(disk)
	go func() {
		for {
			d.answer(listener)
		}
	}()
	return d
}

func (d *disk) answer(listener uintptr) {
	var request struct { // struct seccomp_notif
		id     uint64
		_      [8]byte
		number int32
		_      [60]byte
	}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return // a signal came first, and the call will be made again
	}
	response := struct { // struct seccomp_notif_resp
		id    uint64
		_     int64
		errno int32
		flags uint32
	}{id: request.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	d.Lock()
	if d.decide != nil {
		if errno := d.decide(storageCalls[request.number]); errno != 0 {
			response.errno, response.flags = -int32(errno), 0
		}
	}
	d.Unlock()
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response)))
}

// withDisk runs a test in a process of its own, whose storage calls it controls.
func withDisk(t *testing.T, test func(*disk)) {
	if os.Getenv(childVariable) != "" {
		test(interceptStorage(t))
		return
	}
	t.Parallel()
	cmd := child(t, "disk")
	cmd.Args = append(cmd.Args, "-test.v")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("%s", output)
	}
	t.Logf("%s", output)
}
