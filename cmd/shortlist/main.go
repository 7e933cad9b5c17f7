// Command shortlist builds, queries and checks Shortlist databases. Run "shortlist demo" for a tour.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "shortlist",
		Short: "Build, query and check Shortlist databases",
		Example: `  shortlist demo
  shortlist build books.csv --db books.db
  shortlist query --db books.db 'language:eng rating>=4.5' --order=-rating
  shortlist serve --db books.db`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		demoCommand(), buildCommand(), queryCommand(), tabCommand(), serveCommand(), linkCommand(), unlinkCommand(), linksCommand(),
		exportCommand(), importCommand(), backupCommand(), infoCommand(), checkCommand(),
	)
	return root
}

// run runs one command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, "shortlist:", escapeInvisible(err.Error())) // there is nowhere left to report a failure
		return 1
	}
	return 0
}

// version returns the module's version, which the go command takes from the tag or commit.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
