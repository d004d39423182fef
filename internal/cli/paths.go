package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func pathsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paths",
		Short: "Check the settings, and show where they and the data are kept",
		Args:  cobra.NoArgs,
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.PathsResult, error) {
		return in.Paths(ctx, engine.PathsRequest{})
	}, renderPaths)
}

func renderPaths(p *printer, r *engine.PathsResult) {
	row := func(label, value string) {
		p.Styled(dim, "%-10s", label)
		p.Printf("%s\n", value)
	}
	row("root", r.Root)
	row("project", r.Project)
	if !slices.Contains(r.ConfigRead, r.UserConfig) {
		row("settings", r.UserConfig+" (absent)")
	}
	for _, file := range r.ConfigRead {
		row("settings", file)
	}
	row("data", r.DataDir)
	row("cache", r.CacheDir)
}
