package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/project"
	"github.com/ctx-lsp/ctx-lsp/internal/setup"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// A setupRun is one run of `setup`.
type setupRun struct {
	setup.Options
	cmd                            *cobra.Command
	inProject, dryRun, yes, asJSON bool
	// answers is nil if there is nobody to ask.
	answers *bufio.Reader
	out     *printer
}

type setupResult struct {
	Agent   string         `json:"agent"`
	Files   []setup.Change `json:"files"`
	Applied bool           `json:"applied"`
}

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup [AGENT...]",
		Short: "Connect coding agents",
		Long: `Connect claude, codex or gemini by MCP and hooks, or cursor, vscode or opencode
by MCP. Without an AGENT it takes those that are installed.

It shows what it will change, asks if it has a terminal, and keeps every other
setting and comment. Running it again changes nothing.`,
		Example: `  ctx-lsp setup
  ctx-lsp setup claude --statusline
  ctx-lsp setup codex --project
  ctx-lsp setup --remove`,
		ValidArgs: []string{"claude", "codex", "gemini", "cursor", "vscode", "opencode"},
		Args:      cobra.ArbitraryArgs,
	}
	r := &setupRun{cmd: cmd}
	flags := cmd.Flags()
	flags.BoolVar(&r.Remove, "remove", false, "disconnect")
	flags.BoolVar(&r.inProject, "project", false, "change the project's settings, which are shared, and not the user's")
	flags.BoolVar(&r.StatusLine, "statusline", false, "also show spending in Claude Code's status line")
	flags.BoolVar(&r.dryRun, "dry-run", false, "only show the changes")
	flags.BoolVarP(&r.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&r.asJSON, "json", false, "print the result as JSON")
	cmd.RunE = func(_ *cobra.Command, names []string) error { return r.run(names) }
	return cmd
}

func (r *setupRun) run(names []string) (err error) {
	agents, err := chooseAgents(names, r.cmd.ValidArgs)
	if err != nil {
		return err
	}
	if r.Program, err = setup.Program(r.inProject); err != nil {
		return err
	}
	if r.inProject {
		p, err := project.Find(r.cmd.Flag(dirFlag).Value.String())
		if err != nil {
			return err
		}
		r.Root = p.Root
	}
	r.out = newPrinter(r.cmd.OutOrStdout())
	if r.out.Width > 0 && term.IsTerminal(int(os.Stdin.Fd())) && !r.yes && !r.dryRun && !r.asJSON {
		r.answers = bufio.NewReader(r.cmd.InOrStdin())
	}
	// Naming an agent is consent to change it; finding one is not.
	unasked := len(names) == 0 && r.answers == nil && !r.yes && !r.dryRun
	r.dryRun = r.dryRun || unasked

	results := []setupResult{}
	for _, agent := range agents {
		if r.cmd.Context().Err() != nil {
			return r.cmd.Context().Err()
		}
		result, agentErr := r.connect(agent)
		results, err = append(results, result), errors.Join(err, agentErr)
	}
	if r.asJSON {
		return errors.Join(err, writeJSON(r.cmd.OutOrStdout(), map[string]any{"agents": results}))
	}
	if unasked && slices.ContainsFunc(results, func(result setupResult) bool { return len(result.Files) > 0 }) {
		r.out.Printf("Nothing was changed. Add --yes, or name the agents.\n")
	}
	return errors.Join(err, r.out.Flush())
}

func chooseAgents(names, known []string) (chosen []setup.Agent, err error) {
	agents, err := setup.Agents()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, engine.Invalidf("unknown agent %q; %s", name, spelling.Hint(name, known))
		}
	}
	chosen = slices.DeleteFunc(agents, func(a setup.Agent) bool {
		return !slices.Contains(names, a.Name) && (len(names) > 0 || !a.IsInstalled())
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no agent was found; name one of %s", strings.Join(known, ", "))
	}
	return chosen, nil
}

func (r *setupRun) connect(agent setup.Agent) (result setupResult, err error) {
	result, options := setupResult{Agent: agent.Name, Files: []setup.Change{}}, r.Options
	offer := agent.HasStatusLine() && !r.Remove && !r.cmd.Flags().Changed("statusline") && !agent.Inspect(options).StatusLine
	if offer && r.answers != nil {
		options.StatusLine, offer = r.confirm("Show spending in "+agent.Title+"'s status line?"), false
	}
	changes, err := agent.Plan(options)
	if err != nil {
		return result, err
	}
	result.Files = append(result.Files, changes...)
	r.show(agent, changes)
	if len(changes) > 0 && !r.dryRun && (r.answers == nil || r.confirm("Make these changes?")) {
		for _, change := range changes {
			if err := change.Apply(); err != nil {
				return result, err
			}
		}
		result.Applied = true
		r.say("Done. It takes effect in " + agent.Title + "'s next session.")
		if !r.Remove {
			r.say(agent.Next)
		}
	}
	if offer {
		r.say("To show spending in its status line too, add --statusline.")
	}
	return result, nil
}

func (r *setupRun) show(agent setup.Agent, changes []setup.Change) {
	if r.asJSON {
		return
	}
	r.out.Styled(bold, "%s\n", agent.Title)
	if len(changes) == 0 {
		r.say("Nothing to change.")
	}
	for _, change := range changes {
		if change.Creates {
			change.Path += " (new)"
		}
		r.say(change.Path)
		for _, line := range change.Lines {
			r.say("  " + line)
		}
	}
}

func (r *setupRun) say(line string) {
	if line != "" && !r.asJSON {
		r.out.Printf("  %s\n", termtext.Harmless(line))
	}
}

func (r *setupRun) confirm(question string) bool {
	r.out.Printf("%s [Y/n] ", question)
	if r.cmd.Context().Err() != nil || r.out.Flush() != nil {
		return false
	}
	answer, err := untilSignal(r.cmd.Context(), func() (string, error) { return r.answers.ReadString('\n') })
	return err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
