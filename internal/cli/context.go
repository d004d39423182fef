package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/git"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

func contextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "context [TASK...]",
		Short: "Print the code that a task needs, within a token budget",
		Long: `Print the code that a task needs, within a token budget.

The task is a sentence or a whole bug report, in English or Chinese. Names, paths,
stack traces and error messages in it all help. "-" reads it from standard input.`,
		Example: `  ctx-lsp context "orders time out when the cart is empty"
  ctx-lsp context --budget 4000 - < issue.txt
  ctx-lsp context --file orders/service.go:42 "add a retry"
  ctx-lsp context --diff=main`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var request engine.ContextRequest
	flags := cmd.Flags()
	addBudgetFlag(cmd, &request.Budget, engine.DefaultBudget, "print at most `N` tokens")
	files := flags.StringArray("file", nil, "start from `PATH[:LINE[-LINE]]`; may be repeated")
	flags.StringVar(&request.Revision, "diff", "", "make a review pack of the changes since `REV`; main... means since the branch left main")
	flags.Lookup("diff").NoOptDefVal = "HEAD"
	flags.StringVar(&request.Session, "session", "", "name, and do not repeat, what earlier packs for this `ID` held")
	flags.BoolVar(&request.Full, "full", false, "with --session, send everything again")
	explain := flags.Bool("explain", false, "in place of the pack, list its items and why each was chosen")

	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.ContextResult, error) {
		if request.Budget == 0 {
			return nil, engine.Invalidf("the budget must be at least 1 token")
		}
		if request.Diff = flags.Changed("diff"); request.Revision == "HEAD" {
			if err := checkDiffFlag(ctx, in); err != nil {
				return nil, err
			}
		}
		var err error
		if request.Task, err = readTask(in); err != nil {
			return nil, err
		}
		for _, place := range *files {
			if place, err = in.existingPlace(place); err != nil {
				return nil, err
			}
			request.Files = append(request.Files, place)
		}
		return in.Context(ctx, request)
	}, func(p *printer, r *engine.ContextResult) {
		if *explain {
			explainPack(p, r)
		} else {
			p.Verbatim(r.Text)
		}
	})
}

// readTask returns the arguments as one text, or standard input for "-".
func readTask(in *invocation) (string, error) {
	if len(in.args) != 1 || in.args[0] != "-" {
		return strings.Join(in.args, " "), nil
	}
	text, err := in.ReadInput(engine.MaxTaskSize)
	return textfile.Decode(text), err
}

// checkDiffFlag catches --diff REV, which would review nothing and search for the revision's name.
func checkDiffFlag(ctx context.Context, in *invocation) error {
	if len(in.args) == 0 || in.args[0] == "-" || strings.Contains(in.args[0], " ") {
		return nil
	}
	word := in.args[0]
	if _, err := git.Resolve(ctx, in.Root(), word); err != nil && !strings.ContainsAny(word, "~^") && !strings.Contains(word, "..") {
		return nil
	}
	return engine.Invalidf("%q is a revision; write --diff=%s, or quote the whole task", word, word)
}

func explainPack(p *printer, r *engine.ContextResult) {
	p.Styled(bold, "%d of %d tokens", r.Tokens, r.Budget)
	p.Printf("\n")
	explainItems(p, r.Items)
	if len(r.LeftOut) > 0 {
		p.Styled(bold, "Did not fit")
		p.Printf("\n")
		explainItems(p, r.LeftOut)
	}
	for _, why := range r.Incomplete {
		p.Printf("Incomplete: %s\n", why)
	}
}

func explainItems(p *printer, items []engine.PackItem) {
	for _, item := range items {
		source := item.ID
		if item.Path != "" {
			source = fmt.Sprintf("%s:%d-%d %s", item.Path, item.StartLine, item.EndLine, item.Symbol)
		}
		p.Printf("%6d  %-9s  %s", item.Tokens, item.Kind, termtext.Line(strings.TrimSpace(source)))
		if item.Reason != "" {
			p.Styled(dim, "  (%s)", termtext.Line(item.Reason))
		}
		p.Printf("\n")
	}
}
