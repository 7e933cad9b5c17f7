package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A progress is a bar on a terminal, and nothing anywhere else. A bar that cannot be drawn is no
// reason to stop, so its errors are dropped.
type progress struct {
	to io.Writer
	*progressbar.ProgressBar
}

func newProgress(to io.Writer) *progress {
	return &progress{to: to, ProgressBar: progressbar.DefaultSilent(1)}
}

// stage starts a bar for a number of bytes, or a spinner for -1.
func (p *progress) stage(name string, bytes int64) {
	if p.clear(); bytes != 0 && isTerminal(p.to) {
		p.ProgressBar = progressbar.NewOptions64(bytes, progressbar.OptionSetWriter(p.to), progressbar.OptionSetDescription(name),
			progressbar.OptionShowBytes(bytes > 0), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
}

func (p *progress) clear() {
	_ = p.Finish()
	p.ProgressBar = progressbar.DefaultSilent(1)
}

// following returns a file whose reads move the bar.
func (p *progress) following(file io.ReaderAt) io.ReaderAt { return followed{file, p} }

type followed struct {
	file io.ReaderAt
	bar  *progress
}

func (f followed) ReadAt(b []byte, offset int64) (int, error) {
	_ = f.bar.Set64(offset)
	return f.file.ReadAt(b, offset)
}
