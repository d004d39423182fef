package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

func rememberCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Keep a rule or a decision for later sessions",
		Long: `Keep a rule or a decision for later sessions. A TEXT of - is read from standard input.

It is anchored to the symbols and files that it names, and supersedes a memory
that it explicitly reverses ("switched from X to Y", "no longer", 改用).`,
		Example: `  ctx-lsp remember "Chose PostgreSQL over MySQL because we need PostGIS"
  ctx-lsp remember --about Service.Place --share "Must stay idempotent: clients retry"`,
		Args: cobra.MinimumNArgs(1),
	}
	var request engine.RememberRequest
	flags := cmd.Flags()
	flags.StringArrayVar(&request.About, "about", nil, "anchor it to a `SYMBOL` or a path; may be repeated")
	flags.StringSliceVar(&request.Replaces, "replaces", nil, "supersede the memory with this `ID`; may be repeated")
	flags.BoolVar(&request.Global, "global", false, "make it your own rule, for every project")
	flags.BoolVar(&request.Share, "share", false, "also write it into "+memory.SharedFolder+", for the team")
	flags.StringVar((*string)(&request.Kind), "kind", "", "its `KIND`: rule, decision or note (default: read from the text)")
	flags.StringVar(&request.Session, "session", "", "the `ID` of the session that it comes from")
	_ = cmd.RegisterFlagCompletionFunc("about", func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return completeSymbols(cmd, nil, typed)
	})
	return withResult(cmd, func(ctx context.Context, in *invocation) (result *engine.RememberResult, err error) {
		if request.Text = strings.Join(in.args, " "); request.Text == "-" {
			text, err := in.ReadInput(memory.MaxTextBytes)
			if err != nil {
				return nil, err
			}
			request.Text = string(text)
		}
		for i, name := range request.About {
			if request.About[i], err = in.target(name); err != nil {
				return nil, err
			}
		}
		return in.Remember(ctx, request)
	}, renderRemembered)
}

func renderRemembered(p *printer, r *engine.RememberResult) {
	m := r.Memory
	if r.Repeated {
		printMemories(p, "Already known, and now stronger:", m)
	} else {
		printMemories(p, "Remembered:", m)
	}
	if r.Redacted {
		p.Printf("A secret was removed from the text.\n")
	}
	if m.File != "" {
		p.Printf("Commit %s to share it.\n", m.File)
	}
	if printMemories(p, "It supersedes:", r.Superseded...) {
		p.Styled(dim, "To keep one of those too: ctx-lsp memory confirm %s\n", r.Superseded[0].ID)
	}
	if printMemories(p, "It may conflict with:", r.Conflicts...) {
		p.Styled(dim, "To retire one of those: repeat this command with --replaces %s\n", r.Conflicts[0].ID)
	}
}

func recallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "recall QUERY",
		Short:   "Search memory by meaning, in English or Chinese",
		Example: `  ctx-lsp recall which database do we use`,
		Args:    cobra.MinimumNArgs(1),
	}
	var request engine.RecallRequest
	cmd.Flags().IntVar(&request.Limit, "limit", 10, "show at most `N` memories")
	cmd.Flags().BoolVar(&request.All, "all", false, "include superseded, proposed and rejected memories")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.MemoriesResult, error) {
		if request.Limit < 1 {
			return nil, engine.Invalidf("the limit must be at least 1")
		}
		request.Query = strings.Join(in.args, " ")
		return in.Recall(ctx, request)
	}, func(p *printer, r *engine.MemoriesResult) {
		if !printMemories(p, "", r.Memories...) {
			p.Printf("No memory matches.\n")
		}
	})
}
