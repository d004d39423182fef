package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func findCommand() *cobra.Command {
	var request engine.FindRequest
	cmd := &cobra.Command{
		Use:   "find QUERY",
		Short: "Find symbols by name",
		Long: `Find lists the symbols whose names resemble a query: equal names first, then those
that start with it, then those that hold all its words, each by importance. Case and
underscores do not matter. To search code by what it does, use "ctx-lsp context".`,
		Example: `  ctx-lsp find Place
  ctx-lsp find orders.Service.Pl
  ctx-lsp find retry policy --limit 5`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSymbols,
	}
	cmd.Flags().IntVar(&request.Limit, "limit", engine.DefaultFindLimit, "list at most `N` symbols")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.FindResult, error) {
		request.Query = strings.Join(in.args, " ")
		return in.Find(ctx, request)
	}, renderText)
}
