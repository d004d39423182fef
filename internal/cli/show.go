package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func showCommand() *cobra.Command {
	var request engine.ShowRequest
	cmd := &cobra.Command{
		Use:   "show SYMBOL",
		Short: "Print a symbol's source and its users",
		Long: `Show prints a symbol's source with its doc comment, and then its users: who calls
a function, who writes and reads a field or variable, and which functions produce
and consume a type.

` + symbolHelp,
		Example: `  ctx-lsp show Service.Place
  ctx-lsp show orders/service.go:42
  ctx-lsp show Order --budget 500`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSymbols,
	}
	addBudgetFlag(cmd, &request.Budget, 0, "print at most `N` tokens")
	return withResult(cmd, func(ctx context.Context, in *invocation) (result *engine.ShowResult, err error) {
		if request.Symbol, err = in.target(in.args[0]); err != nil {
			return nil, err
		}
		return in.Show(ctx, request)
	}, func(p *printer, r *engine.ShowResult) { p.Verbatim(r.String()) })
}
