package cli

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/health"
	"github.com/ctx-lsp/ctx-lsp/internal/mcp"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/internal/setup"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

type diagnosis struct {
	Checks []health.Check `json:"checks"`
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole chain, from settings to each agent",
		Long: `Check the settings, the map, memory, the meter, the MCP server and each agent's
connection, and say what to do about what is wrong. It fails if a part is broken.`,
		Args: cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	// Not withResult: settings that keep the engine from opening are a finding.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		checks, err := diagnose(cmd)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(checks, func(c health.Check) bool { return c.Health == health.Broken }) {
			err = errors.New("a part is broken")
		}
		return errors.Join(err, printResult(cmd, *asJSON, &diagnosis{checks}, renderDiagnosis))
	}
	return cmd
}

func diagnose(cmd *cobra.Command) (checks []health.Check, err error) {
	agents, agentsErr := setup.Agents()
	dirs, dirsErr := config.UserDirs()
	program, programErr := setup.Program(false)
	if err := errors.Join(agentsErr, dirsErr, programErr); err != nil {
		return nil, err
	}
	options := setup.Options{Program: program}
	if e, err := engine.Open(cmd.Flag(dirFlag).Value.String(), withIndexProgress(cmd.ErrOrStderr())); err != nil {
		checks = append(checks, health.Check{Part: "project", Health: health.Broken, Finding: err.Error(), Remedy: "hooks and tools do nothing until this is mended"})
	} else {
		defer e.Close()
		options.Root = e.Root()
		checks = append(e.Diagnose(cmd.Context()), checkServer(cmd.Context(), program, e.Root()))
	}
	own := len(checks)
	for _, agent := range agents {
		checks = append(checks, agent.Diagnose(options, dirs.Cache)...)
	}
	if len(checks) == own {
		checks = append(checks, health.Check{Part: "agents", Health: health.Doubtful, Finding: "none was found", Remedy: "`ctx-lsp setup --help` lists those that can be connected"})
	}
	return checks, nil
}

func checkServer(ctx context.Context, program, root string) health.Check {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	tools, err := mcp.Probe(ctx, exec.CommandContext(ctx, program, "mcp", "--dir", root))
	if err != nil {
		return health.Check{Part: "mcp", Health: health.Broken, Finding: err.Error()}
	}
	return health.Check{Part: "mcp", Health: health.OK, Finding: "the server starts and answers, with " + plural.Of(tools, "tool")}
}

func renderDiagnosis(p *printer, d *diagnosis) {
	styles := map[health.Verdict]style{health.OK: green, health.Doubtful: yellow, health.Broken: red}
	for _, check := range d.Checks {
		p.Styled(styles[check.Health], "%-8s", check.Health)
		p.Printf("%-9s%s\n", check.Part, termtext.Line(check.Finding))
		if check.Remedy != "" {
			p.Styled(dim, "%17s%s\n", "", termtext.Line(check.Remedy))
		}
	}
}
