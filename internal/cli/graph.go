package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func graphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "Print the graph of symbols as JSON",
		Args:  cobra.NoArgs,
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.GraphResult, error) {
		return in.Graph(ctx, engine.GraphRequest{})
	}, func(p *printer, r *engine.GraphResult) { _ = writeJSON(p, r) })
}
