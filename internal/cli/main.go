package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitOverBudget  = 3
	exitInterrupted = 130
)

// shutdownGrace is how long a command has, after a signal, to finish its writes.
const shutdownGrace = 3 * time.Second

type graceKey struct{}

// extendGrace gives the command that runs under ctx longer than shutdownGrace.
func extendGrace(ctx context.Context, by time.Duration) {
	if extra, ok := ctx.Value(graceKey{}).(*atomic.Int64); ok {
		extra.Store(int64(by))
	}
}

// Main runs the command that args name, and returns the exit status.
func Main(args []string) (status int) {
	// The runtime's own status for a panic is 2, which would read as wrong usage.
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintf(os.Stderr, "ctx-lsp: internal error: %v\n%s", r, debug.Stack())
			status = exitFailed
		}
	}()

	// The collector runs when the heap has doubled. This block, which is never touched
	// and so takes no memory, spares a short command the first collections: a fifth of its time.
	defer runtime.KeepAlive(make([]byte, 16<<20))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var extraGrace atomic.Int64
	ctx = context.WithValue(ctx, graceKey{}, &extraGrace)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(shutdownGrace + time.Duration(extraGrace.Load()))
		os.Exit(exitInterrupted)
	})

	if len(args) > 0 && args[0] == "--stdio" {
		args = append([]string{"lsp"}, args...)
	}
	root := rootCommand()
	root.SetArgs(args)
	started := false
	prepare(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		return exitInterrupted
	case started:
		status = exitStatus(err)
	default:
		status = exitUsage
	}
	fmt.Fprintln(os.Stderr, "ctx-lsp:", termtext.Harmless(err.Error()))
	if status == exitUsage {
		fmt.Fprintf(os.Stderr, "Usage: %s\nRun '%s --help' for more.\n", cmd.UseLine(), cmd.CommandPath())
		if callsHook(cmd, args) {
			return exitFailed // Agents read 2 as an order to block.
		}
	}
	return status
}

// exitStatus classifies the error of a command that ran.
func exitStatus(err error) int {
	if _, ok := errors.AsType[*engine.InvalidRequest](err); ok {
		return exitUsage
	}
	if _, ok := errors.AsType[*meter.OverBudget](err); ok {
		return exitOverBudget
	}
	return exitFailed
}

// prepare makes every command set started when it runs, since an error before
// that is wrong usage, and makes a mistyped subcommand an error at any depth.
func prepare(cmd *cobra.Command, started *bool) {
	if cmd.HasSubCommands() && (cmd.Args == nil || cmd.RunE == nil) {
		cmd.Args = rejectUnknownCommand
	}
	if cmd.Args != nil {
		cmd.Args = explainArguments(cmd.Args)
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		*started = true
		if run == nil {
			return cmd.Help()
		}
		return run(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		prepare(sub, started)
	}
}

func rejectUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return fmt.Errorf("unknown command %q; %s", args[0], spelling.Hint(args[0], names))
}

// explainFlag adds the nearest spelling to the error for an unknown flag.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	if wrongCommand := rejectUnknownCommand(cmd, cmd.Flags().Args()); cmd.HasSubCommands() && wrongCommand != nil {
		return wrongCommand
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest, ok := spelling.Nearest(unknown.GetSpecifiedName(), names); ok {
		return fmt.Errorf("%w; did you mean --%s?", err, nearest)
	}
	return err
}
