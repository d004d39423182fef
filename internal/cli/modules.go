package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func mapCommand() *cobra.Command {
	var request engine.ModulesRequest
	cmd := &cobra.Command{
		Use:   "map [PATH]",
		Short: "Outline the modules, their interfaces and dependencies",
		Long: `Map outlines the project within a token budget: its modules, most important first,
each with what it uses, what uses it, and the main part of its public interface. It
names who produces and consumes each type, and who writes and reads each variable.

With a folder or a file, it spends the budget on that part alone.`,
		Example: `  ctx-lsp map
  ctx-lsp map internal/orders --budget 4000`,
		Args: cobra.MaximumNArgs(1),
	}
	addBudgetFlag(cmd, &request.Budget, engine.DefaultMapBudget, "print at most `N` tokens")
	return withResult(cmd, func(ctx context.Context, in *invocation) (result *engine.ModulesResult, err error) {
		if len(in.args) > 0 {
			if request.Path, err = in.existingPath(in.args[0]); err != nil {
				return nil, err
			}
		}
		return in.Modules(ctx, request)
	}, renderText)
}
