package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// optionalArg returns a command's one argument, or a fallback if it has none.
func optionalArg(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

// A choice is a flag with a fixed list of values.
type choice struct {
	value   *string
	allowed []string
}

func addChoice(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	completions := cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions) // fails only for a flag that does not exist
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("it must be one of %q", c.allowed)
	}
	*c.value = text
	return nil
}

// A count is a flag that is table.Auto unless it is given.
type count struct{ value *int }

func addCount(cmd *cobra.Command, value *int, name, usage string) {
	*value = table.Auto
	cmd.Flags().Var(count{value}, name, usage)
}

func (c count) String() string { return "" }
func (c count) Type() string   { return "int" }

func (c count) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil || n > 1_000_000 {
		return errors.New("it must be a whole number from 0 to 1,000,000")
	}
	*c.value = int(n)
	return nil
}
