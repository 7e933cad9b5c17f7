package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

func backupCommand() *cobra.Command {
	var t target
	var force bool
	cmd := &cobra.Command{
		Use:   "backup --db X.db FILE",
		Short: "Write a compact, verified copy of a database",
		Long: `Verify a database and write a compact copy of it, with every collection, follow, marker and link.
The copy is a database like any other. FILE may be - for standard output.`,
		Example: `  shortlist backup --db index.db copy.db
  shortlist backup --db index.db - | gzip >index.db.gz`,
		Args: cobra.ExactArgs(1),
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) error {
			path := args[0]
			if path == "-" {
				if isTerminal(cmd.OutOrStdout()) {
					return errors.New("a backup is not text; name a file, or pipe it somewhere")
				}
				return t.withDB(func(db *engine.DB) error { return db.Backup(out) }, engine.ReadOnly())
			}
			if err := checkReplaceable(path, t.path, force); err != nil {
				return err
			}
			if err := t.withDB(func(db *engine.DB) error { return saveBackup(db, path) }, engine.ReadOnly()); err != nil {
				return err
			}
			out.printf("Backed up %s to %s.\n", t.path, path)
			return nil
		}),
	}
	t.addDBFlag(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	return cmd
}

// checkReplaceable returns an error if path names something that a backup must not overwrite.
func checkReplaceable(path, database string, force bool) error {
	existing, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	source, err := os.Stat(database)
	switch {
	case err == nil && os.SameFile(existing, source):
		return fmt.Errorf("%s is the database itself", path)
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file", path)
	case !force:
		return fmt.Errorf("%s exists; --force replaces it", path)
	}
	return nil
}

// saveBackup writes to a temporary file, and renames it only once it is complete and synced.
func saveBackup(db *engine.DB, path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	writeErr := db.Backup(file)
	syncErr := file.Sync()
	closeErr := file.Close()
	err = errors.Join(writeErr, syncErr, closeErr)
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" { // Windows cannot sync a directory
		err = dir.Sync()
	}
	return errors.Join(err, dir.Close())
}
