package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// switchValue hides from the help that a switch also takes =true and =false.
type switchValue struct{ pflag.Value }

// plainUsage lists switches as --json, where pflag would write --json[=true|false].
func plainUsage(usage func(*cobra.Command) error) func(*cobra.Command) error {
	return func(cmd *cobra.Command) error {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = switchValue{flag.Value}
			}
		})
		return usage(cmd)
	}
}

// explainArguments words cobra's complaints about the number of arguments in the command's own terms.
func explainArguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		_, wanted, _ := strings.Cut(cmd.Use, " ")
		switch {
		case err == nil || cmd.HasSubCommands():
			return err
		case wanted == "" && len(args) > 0 && strings.Contains(cmd.Short, "standard input"):
			return errors.New("it takes no arguments, and reads standard input")
		case wanted == "" && len(args) > 0:
			return errors.New("it takes no arguments")
		case !strings.Contains(err.Error(), "arg(s)"):
			return err
		case len(args) == 0:
			return fmt.Errorf("give %s", wanted)
		}
		return fmt.Errorf("want %s, not %q", wanted, args)
	}
}
