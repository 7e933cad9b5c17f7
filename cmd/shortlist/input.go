package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// An input holds the flags that say how to read a table.
type input struct {
	layout  table.Layout
	renames []string
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	l := &in.layout
	addChoice(cmd, &l.Format, "format", "the file's format (default: found from the file); csv covers any delimiter", "csv", "jsonl")
	flags.StringVar(&l.Encoding, "encoding", "utf-8", "the `NAME` of the file's encoding, unless it has a byte-order mark")
	flags.StringVar(&l.Delimiter, "delimiter", "", "the character `C` between cells; \\t is a tab (default: found from the file)")
	flags.BoolVar(&l.NoQuotes, "no-quotes", false, "take quotes as plain text")
	addCount(cmd, &l.SkipLines, "skip-lines", "pass over the first `N` lines (default: any title above the header)")
	addCount(cmd, &l.HeaderRows, "header-rows", "the first `N` rows are no data; the very first names the columns (default 1)")
	addCount(cmd, &l.FooterRows, "footer-rows", "the last `N` rows are no data")
	flags.StringArrayVar(&in.renames, "rename", nil, "name a column, as `'#N=NAME'`; '#N-M=NAME' makes several one multiple-choice measure")
}

// withTable runs use on the table in a file, or on standard input for "-". It also passes a progress
// bar, which moves whenever the file is read.
func (in *input) withTable(cmd *cobra.Command, path string, use func(*table.Table, *progress) error) error {
	bar := newProgress(cmd.ErrOrStderr())
	defer bar.clear()
	file, release, err := openSeekable(cmd, path, bar)
	if err != nil {
		return err
	}
	defer release()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	bar.stage("reading", info.Size())

	label := path
	if path == "-" {
		label = "standard input"
	}
	t, err := in.openTable(cmd.Context(), table.File{ReaderAt: bar.track(file), Size: info.Size(), Name: path})
	if err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	if err := use(t, bar); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	return nil
}

// openTable finds a file's columns, and applies --rename.
func (in *input) openTable(ctx context.Context, file table.File) (*table.Table, error) {
	t, err := table.Open(ctx, file, in.layout)
	if err != nil {
		return nil, err
	}
	for _, spec := range in.renames {
		if err := t.Rename(spec); err != nil {
			return nil, fmt.Errorf("--rename %q: %w", spec, err)
		}
	}
	return t, nil
}

// openSeekable opens a file so that it can be read several times. Input from a pipe is first copied to
// a temporary file. The caller must call release when it has finished.
func openSeekable(cmd *cobra.Command, path string, bar *progress) (_ *os.File, release func(), err error) {
	if path == "-" {
		if isTerminal(cmd.InOrStdin()) {
			return nil, nil, errors.New("name a file, or pipe one in")
		}
		return copyToTemporary(cmd.Context(), cmd.InOrStdin(), bar)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	closeFile := func() { _ = file.Close() } // the file is only read, so a failure loses nothing
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return file, closeFile, nil
	}
	defer closeFile()
	return copyToTemporary(cmd.Context(), file, bar)
}

// copyToTemporary copies a stream to a temporary file, which discard closes and removes.
func copyToTemporary(ctx context.Context, stream io.Reader, bar *progress) (_ *os.File, discard func(), err error) {
	spool, err := os.CreateTemp("", "shortlist-input-")
	if err != nil {
		return nil, nil, err
	}
	discard = func() {
		_ = spool.Close()
		_ = os.Remove(spool.Name())
	}
	bar.stage("receiving", unknownLength)
	// A read from a pipe cannot be interrupted, so the copy runs in a goroutine that can be abandoned.
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(spool, stream)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		discard()
		return nil, nil, err
	}
	return spool, discard, nil
}
