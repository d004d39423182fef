package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/hook"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// hookGCPercent spares a process that lives for milliseconds most of its collections.
const hookGCPercent = 800

func hookCommand() *cobra.Command {
	var names []string
	for _, agent := range hook.Agents() {
		names = append(names, agent.Name)
	}
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one of an agent's hooks",
		Long: `Answer one call of a hook of claude, codex or gemini, as JSON on standard input
and output. "ctx-lsp setup AGENT" makes the agent call this.

It answers within a few seconds, and a failure lets the agent go on: the exit
status is never 2, which agents read as an order to block.`,
		Example:   `  echo '{"hook_event_name": "SessionStart", "session_id": "trial"}' | ctx-lsp hook claude`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, ok := hook.Find(args[0])
			if !ok {
				return fmt.Errorf("no hooks for %q; %s", args[0], spelling.Hint(args[0], names))
			}
			runHook(cmd, agent)
			return nil
		},
	}
}

func runHook(cmd *cobra.Command, agent hook.Agent) {
	crashWithoutBlocking()
	debug.SetGCPercent(hookGCPercent)
	done := make(chan error, 1)
	go func() {
		done <- hook.Run(context.WithoutCancel(cmd.Context()), agent, cmd.InOrStdin(), cmd.OutOrStdout())
	}()
	var err error
	select {
	case err = <-done:
	case <-time.After(hook.Patience):
		err = errors.New("the hook ran out of time")
	}
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "ctx-lsp:", termtext.Harmless(err.Error()))
	}
	if dirs, dirsErr := config.UserDirs(); dirsErr == nil {
		agent.Record(dirs.Cache, err)
	}
}

// crashWithoutBlocking covers what no recover can, such as a panic in a
// library's goroutine: the process then ends by a signal, and not with status 2.
func crashWithoutBlocking() {
	if os.Getenv("GOTRACEBACK") == "" {
		debug.SetTraceback("crash")
	}
}

// callsHook reports whether a command line, however wrong, was meant for `hook`.
func callsHook(cmd *cobra.Command, args []string) bool {
	return cmd.Name() == "hook" || !cmd.HasParent() && slices.Contains(args, "hook")
}
