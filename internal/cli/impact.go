package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
)

func impactCommand() *cobra.Command {
	var request engine.ImpactRequest
	cmd := &cobra.Command{
		Use:   "impact SYMBOL | PATH[:LINE] | --diff[=REV]",
		Short: "List what a change reaches, and the tests to run",
		Long: `Impact lists what a change reaches, by which path, and the tests to run. It follows
calls, interface dispatch, types and data flow. The text keeps to a budget; --json
lists everything.

A type stands for its members too, and a file or folder for all it defines. --diff
starts from the symbols that differ from HEAD, or from REV, including deleted,
renamed and untracked ones. "main..." means since the branch left main.

` + symbolHelp,
		Example: `  ctx-lsp impact Service.Place
  ctx-lsp impact orders/service.go:42 --depth 1
  ctx-lsp impact --diff=main...
  ctx-lsp impact Order --format dot | dot -Tsvg > impact.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSymbols,
	}
	flags := cmd.Flags()
	flags.IntVar(&request.Depth, "depth", analysis.DefaultImpactDepth, "follow `N` steps, and count what lies beyond")
	flags.StringVar(&request.Revision, "diff", "", "start from the changes since `REV`")
	flags.Lookup("diff").NoOptDefVal = "HEAD"
	addBudgetFlag(cmd, &request.Budget, engine.DefaultImpactBudget, "print at most `N` tokens of text")
	addFormatFlag(cmd, &request.Format)
	return withResult(cmd, func(ctx context.Context, in *invocation) (result *engine.ImpactResult, err error) {
		if request.Depth == 0 {
			return nil, engine.Invalidf("the depth must be at least 1")
		}
		if request.Diff = flags.Changed("diff"); len(in.args) > 0 {
			if request.Symbol, err = in.target(in.args[0]); err != nil {
				return nil, err
			}
		}
		return in.Impact(ctx, request)
	}, renderText)
}
