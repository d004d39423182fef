package cli

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

const (
	// inputPatience is how long to wait for input that a shell prompt's pipe may never bring.
	inputPatience  = 250 * time.Millisecond
	maxStatusInput = 1 << 20
	// statusPatience ends a status line that waits for the ledger, before the next one starts.
	statusPatience = 4 * time.Second
)

func statuslineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Print one line of spending for a status bar",
		Long: `Prints one line for Claude Code's status line, tmux or a shell prompt.
Claude Code's input adds the session, its context and the plan's limits.`,
		Args: cobra.NoArgs,
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.BudgetResult, error) {
		watchdog := time.AfterFunc(statusPatience, func() {
			in.warn("the ledger is busy")
			os.Exit(exitFailed) // A wait for SQLite's lock cannot be interrupted.
		})
		defer watchdog.Stop()
		request := readStatusInput(in)
		if err := in.TagSession(ctx, request.SessionID); err != nil {
			in.warn("CTX_LSP_FEATURE: " + err.Error())
		}
		return in.StatusLine(ctx, request)
	}, func(p *printer, r *engine.BudgetResult) { p.Printf("%s\n", r.Text) })
}

// readStatusInput uses as much of the input as makes sense: a status bar is no place for an error.
func readStatusInput(in *invocation) (request engine.StatusLineRequest) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return request
	}
	input := make(chan []byte, 1)
	go func() {
		text, _ := in.ReadInput(maxStatusInput)
		input <- text
	}()
	select {
	case text := <-input:
		_ = json.Unmarshal(text, &request)
	case <-time.After(inputPatience):
	}
	return request
}
