package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func indexCommand() *cobra.Command {
	var request engine.IndexRequest
	cmd := &cobra.Command{
		Use:   "index",
		Short: "Build the code map now, and say what was skipped and why",
		Long: `Index brings the code map up to date, and says what it skipped and which files have
syntax errors. With --json it lists every one of them.

Every command updates the map by itself, so this is never required.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().BoolVar(&request.Rebuild, "rebuild", false, "read every file afresh, whatever the cache holds")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.IndexResult, error) {
		return in.Index(ctx, request)
	}, renderText)
}
