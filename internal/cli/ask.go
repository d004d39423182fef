package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask --feature TAG TASK...",
		Short: "Ask your model about the project, with its code and memories, within the budgets",
		Long: `Ask your model about the project, with its code and memories, within the budgets.

The model is the one under "ask" in the user's settings: Anthropic's, or any that
is OpenAI-compatible, such as Ollama's. "-" reads the task from standard input.`,
		Example: `  ctx-lsp ask --feature bugfix "why do orders time out when the cart is empty?"
  ctx-lsp ask --feature code_review --diff=main "review this change"
  ctx-lsp ask --feature design --json "plan the retry" > turn.json
  ctx-lsp ask --feature design --history turn.json "and its tests?"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var request engine.RunRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Feature, "feature", os.Getenv("CTX_LSP_FEATURE"), "charge the call to `TAG`; required, unless CTX_LSP_FEATURE is set")
	flags.StringVar(&request.Session, "session", "", "count the call towards the session `ID`")
	flags.StringVar(&request.Model, "model", "", "call `MODEL` in place of the one in the settings")
	flags.StringVar(&request.System, "system", "", "replace the system prompt with `TEXT`")
	addBudgetFlag(cmd, &request.Budget, engine.DefaultBudget, "send at most `N` tokens of code and memories")
	flags.IntVar(&request.MaxOutput, "max-output", 0, "end the answer at `N` tokens (default: the setting ask.max_output)")
	files := flags.StringArray("file", nil, "start from `PATH[:LINE[-LINE]]`; may be repeated")
	flags.StringVar(&request.Revision, "diff", "", "start from the changes since `REV`")
	flags.Lookup("diff").NoOptDefVal = "HEAD"
	history := flags.String("history", "", "continue the conversation in `FILE`, which --json wrote")
	flags.BoolVar(&request.Forgetful, "no-remember", false, "keep the task and the answer out of memory")

	var status func(message string)
	return withResult(cmd, func(ctx context.Context, in *invocation) (result *engine.RunResult, err error) {
		request.Diff, status = flags.Changed("diff"), in.warn
		if request.Task, err = readTask(in); err != nil {
			return nil, err
		}
		for _, place := range *files {
			if place, err = in.existingPlace(place); err != nil {
				return nil, err
			}
			request.Files = append(request.Files, place)
		}
		if request.History, err = readHistory(in, *history); err != nil {
			return nil, err
		}
		if asJSON, _ := flags.GetBool("json"); asJSON {
			return in.Ask(ctx, request, nil)
		}
		return streamAnswer(ctx, in, request)
	}, func(_ *printer, r *engine.RunResult) { reportAnswer(status, r) })
}

func readHistory(in *invocation, path string) ([]window.Message, error) {
	if path == "" {
		return nil, nil
	}
	path, err := in.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var conversation engine.CompressRequest
	if err := json.Unmarshal([]byte(textfile.Decode(text)), &conversation); err != nil || conversation.Messages == nil {
		return nil, engine.Invalidf(`%s is no conversation; want {"messages": [{"role": ..., "content": ...}]}`, path)
	}
	return conversation.Messages, nil
}

func streamAnswer(ctx context.Context, in *invocation, request engine.RunRequest) (*engine.RunResult, error) {
	// A closed pipe or terminal would end the process before the call is recorded.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	p := newPrinter(in.cmd.OutOrStdout())
	var writeErr error
	endsLine := true
	write := func(text string) {
		p.Verbatim(text)
		if writeErr, endsLine = p.Flush(), strings.HasSuffix(text, "\n"); writeErr != nil {
			stop()
		}
	}
	result, err := in.Ask(ctx, request, write)
	if !endsLine {
		write("\n")
	}
	return result, cmp.Or(writeErr, err)
}

// reportAnswer keeps all but the answer itself off standard output.
func reportAnswer(status func(string), r *engine.RunResult) {
	if r.Truncated {
		status("the answer stopped at the limit; raise it with --max-output")
	}
	if r.DowngradedFrom != "" {
		status(fmt.Sprintf("a budget has no room for %s, so %s answered", r.DowngradedFrom, r.Model))
	}
	for _, m := range r.Remembered {
		status(fmt.Sprintf("remembered as %s (%s): %s", m.Status, m.ID, m.Text))
	}
	used := r.Usage
	line := fmt.Sprintf("%s: %s tokens in, %s out", r.Model, meter.FormatTokens(used.Input+used.CacheRead+used.CacheWrite), meter.FormatTokens(used.Output))
	if used.Cost != nil {
		line += ", " + used.Cost.String()
	}
	if used.Estimated {
		line += " (estimated)"
	}
	status(line)
}
