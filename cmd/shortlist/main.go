// Command shortlist builds, queries and checks Shortlist databases. Run "shortlist demo" for a tour.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run runs one command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "shortlist",
		Short:         "Build, query and check Shortlist databases",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(demoCommand(), buildCommand(), queryCommand(), tabCommand(), linkCommand(), unlinkCommand(), linksCommand(), serveCommand(), infoCommand(), checkCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, "shortlist:", err) // there is nowhere left to report a failure
		return 1
	}
	return 0
}
