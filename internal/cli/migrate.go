package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

func migrateCommand() *cobra.Command {
	var request engine.MigrateRequest
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Move local memories and usage to PostgreSQL",
		Long: `Copies the memories and the usage of all your projects from the local database
to the PostgreSQL server in your settings, where all its users can read them.
The local file stays as a backup. Running it again adds only what is missing.`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "list the local data, and send nothing")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.MigrateResult, error) {
		return in.Migrate(ctx, request)
	}, renderMigrate)
}

func renderMigrate(p *printer, r *engine.MigrateResult) {
	requests := memory.Absorbed{Added: r.Requests.Added, Present: r.Requests.Present}
	if len(r.Projects) == 0 && r.Global == (memory.Absorbed{}) && requests == (memory.Absorbed{}) {
		p.Printf("There is no local data to move.\n")
		return
	}
	verb := "Copied"
	if r.DryRun {
		verb = "Would copy"
	}
	p.Printf("%s to %s:\n", verb, r.To)
	row := func(what string, counts memory.Absorbed) {
		if counts == (memory.Absorbed{}) {
			return
		}
		p.Printf("%8d  %s", counts.Added, what)
		if counts.Present > 0 {
			p.Styled(dim, "; %d there already", counts.Present)
		}
		if counts.Differing > 0 {
			p.Printf("; %d of those left as the server has them", counts.Differing)
		}
		p.Printf("\n")
	}
	for _, project := range r.Projects {
		row("memories of "+termtext.Line(project.Project), project.Absorbed)
	}
	row("global rules", r.Global)
	row("requests", requests)
	if !r.DryRun {
		p.Printf("%s stays as a backup.\n", r.From)
	}
}
