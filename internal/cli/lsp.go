package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/internal/parent"
	"github.com/ctx-lsp/ctx-lsp/lsp"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server on standard input and output",
		Long: `Run the language server on standard input and output. An editor starts this,
beside the language's own server, and it ends when the editor does.
"ctx-lsp --stdio" means the same.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := parent.WhileAlive(cmd.Context(), os.Getppid())
			defer cancel()
			return lsp.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout(), lsp.Options{Version: programVersion(), Log: cmd.ErrOrStderr()})
		},
	}
	// Editors' client libraries add these by themselves.
	cmd.Flags().Bool("stdio", true, "use standard input and output")
	cmd.Flags().Int("clientProcessId", 0, "unused; the editor names its process when it connects")
	_ = cmd.Flags().MarkHidden("clientProcessId")
	return cmd
}
