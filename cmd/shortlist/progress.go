package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A progress draws a progress bar if its writer is a terminal, and otherwise does nothing. A bar that
// cannot be drawn is no reason to stop, so its errors are dropped.
type progress struct {
	to io.Writer
	*progressbar.ProgressBar
}

func newProgress(to io.Writer) *progress {
	return &progress{to: to, ProgressBar: progressbar.DefaultSilent(1)}
}

// unknownLength makes a stage show a spinner instead of a bar.
const unknownLength = -1

// stage replaces the bar with one for a number of bytes, which may be unknownLength.
func (p *progress) stage(name string, bytes int64) {
	p.clear()
	if bytes == 0 || !isTerminal(p.to) {
		return
	}
	p.ProgressBar = progressbar.NewOptions64(bytes,
		progressbar.OptionSetWriter(p.to),
		progressbar.OptionSetDescription(name),
		progressbar.OptionShowBytes(bytes > 0),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

func (p *progress) clear() {
	_ = p.Finish()
	p.ProgressBar = progressbar.DefaultSilent(1)
}

// track returns a file whose reads move the bar.
func (p *progress) track(file io.ReaderAt) io.ReaderAt { return trackedFile{file, p} }

type trackedFile struct {
	file io.ReaderAt
	bar  *progress
}

func (f trackedFile) ReadAt(b []byte, offset int64) (int, error) {
	_ = f.bar.Set64(offset)
	return f.file.ReadAt(b, offset)
}
