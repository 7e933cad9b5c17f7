package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// An input is the flags that say how to read a table.
type input struct {
	layout  table.Layout
	renames []string
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags, l := cmd.Flags(), &in.layout
	addChoice(cmd, &l.Format, "format", "the file's format (default: found from the file); csv covers any delimiter", "csv", "jsonl")
	flags.StringVar(&l.Encoding, "encoding", "utf-8", "the `NAME` of the file's encoding, unless it has a byte-order mark")
	flags.StringVar(&l.Delimiter, "delimiter", "", "the character `C` between cells; \\t is a tab (default: found from the file)")
	flags.BoolVar(&l.NoQuotes, "no-quotes", false, "take quotes as plain text")
	addCount(cmd, &l.SkipLines, "skip-lines", "pass over the first `N` lines (default: any title above the header)")
	addCount(cmd, &l.HeaderRows, "header-rows", "the first `N` rows are no data; the very first names the columns (default 1)")
	addCount(cmd, &l.FooterRows, "footer-rows", "the last `N` rows are no data")
	flags.StringArrayVar(&in.renames, "rename", nil, "name a column, as `'#N=NAME'`; '#N-M=NAME' makes several one multiple-choice measure")
}

// read runs use on the table in a file, or on standard input for "-", with a bar that follows each pass.
func (in *input) read(cmd *cobra.Command, path string, use func(*table.Table, *progress) error) error {
	bar := newProgress(cmd.ErrOrStderr())
	defer bar.clear()
	file, release, err := rereadable(cmd, path, bar)
	if err != nil {
		return err
	}
	defer release()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	bar.stage("reading", info.Size())
	t, err := table.Open(cmd.Context(), table.File{ReaderAt: bar.following(file), Size: info.Size(), Name: path}, in.layout)
	for i := 0; i < len(in.renames) && err == nil; i++ {
		if err = t.Rename(in.renames[i]); err != nil {
			err = fmt.Errorf("--rename %q: %w", in.renames[i], err)
		}
	}
	if err == nil {
		err = use(t, bar)
	}
	if path == "-" {
		path = "standard input"
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// rereadable opens a file. What comes through a pipe is first copied to a temporary one.
func rereadable(cmd *cobra.Command, path string, bar *progress) (_ *os.File, release func(), err error) {
	stream := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		release = func() { _ = file.Close() } // only read
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, release, nil
		}
		defer release()
		stream = file
	} else if isTerminal(stream) {
		return nil, nil, errors.New("name a file, or pipe one in")
	}

	spool, err := os.CreateTemp("", "shortlist-input-")
	if err != nil {
		return nil, nil, err
	}
	discard := func() { _, _ = spool.Close(), os.Remove(spool.Name()) }
	bar.stage("receiving", -1)
	copied := make(chan error, 1)
	go func() { // a read from a pipe cannot be interrupted
		_, err := io.Copy(spool, stream)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-cmd.Context().Done():
		err = cmd.Context().Err()
	}
	if err != nil {
		discard()
		return nil, nil, err
	}
	return spool, discard, nil
}
