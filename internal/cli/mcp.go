package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/internal/mcp"
	"github.com/ctx-lsp/ctx-lsp/internal/parent"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Run the MCP server on standard input and output",
		Long: `Run the MCP server on standard input and output. An agent starts this, and it
ends when the agent does. "ctx-lsp setup AGENT" makes the agent start it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := parent.WhileAlive(cmd.Context(), os.Getppid())
			defer cancel()
			options := mcp.Options{Dir: cmd.Flag(dirFlag).Value.String(), Version: programVersion(), Log: cmd.ErrOrStderr()}
			return mcp.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout(), options)
		},
	}
}
