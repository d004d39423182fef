package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/jsonlines"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "memory", Short: "List, review, import and export memories"}
	cmd.AddCommand(
		memoryListCommand(),
		oneMemoryCommand("show", "Show all that is kept of a memory", (*engine.Engine).MemoryShow, renderMemory),
		oneMemoryCommand("confirm", "Make a memory active, and end its review", (*engine.Engine).MemoryConfirm, renderRevision("Confirmed:")),
		oneMemoryCommand("reject", "Mark a memory as wrong, and bring back what it superseded", (*engine.Engine).MemoryReject, renderRevision("Rejected:")),
		oneMemoryCommand("forget", "Erase a memory, and bring back what it superseded", (*engine.Engine).MemoryForget, renderRevision("Erased:")),
		memoryImportCommand(),
		memoryExportCommand(),
		memoryObserveCommand(),
		memoryChangesCommand(),
	)
	return cmd
}

func memoryListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the active memories, newest first", Args: cobra.NoArgs}
	var request engine.MemoryListRequest
	cmd.Flags().BoolVar(&request.All, "all", false, "include superseded, proposed and rejected memories")
	cmd.Flags().BoolVar(&request.Review, "review", false, "list those that wait for you: proposed, or about code that has changed")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.MemoriesResult, error) {
		return in.MemoryList(ctx, request)
	}, func(p *printer, r *engine.MemoriesResult) {
		switch {
		case printMemories(p, "", r.Memories...):
		case request.Review:
			p.Printf("Nothing waits for review.\n")
		default:
			p.Printf("No memories yet. Add one with `ctx-lsp remember`, or start from `ctx-lsp memory import AGENTS.md`.\n")
		}
		if r.Proposed > 0 {
			p.Styled(yellow, "%s from agents to review: ctx-lsp memory list --review\n", plural.Of(r.Proposed, "proposal"))
		}
	})
}

func oneMemoryCommand(
	name, short string,
	call func(*engine.Engine, context.Context, engine.MemoryRequest) (*engine.MemoryResult, error),
	render func(*printer, *engine.MemoryResult),
) *cobra.Command {
	cmd := &cobra.Command{Use: name + " ID", Short: short, Long: short + ". The first few characters of an ID will do.", Args: cobra.ExactArgs(1)}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.MemoryResult, error) {
		return call(in.Engine, ctx, engine.MemoryRequest{ID: in.args[0]})
	}, render)
}

func memoryImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE|FOLDER",
		Short: "Read memories from AGENTS.md, CLAUDE.md, a folder of ADRs or JSON lines",
		Long: `Read memories from AGENTS.md, CLAUDE.md, a folder of ADRs or JSON lines.

A JSON line is {"text", "ref"?, "time"?, "session"?, "author"?}, or one that
"memory export" wrote; - reads them from standard input. Importing twice adds nothing.`,
		Args: cobra.ExactArgs(1),
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.ImportResult, error) {
		if in.args[0] == "-" {
			content, err := in.ReadInput(engine.MaxImportSize)
			if err != nil {
				return nil, err
			}
			return in.ImportMemoryLines(ctx, "standard input", content)
		}
		path, err := in.Abs(in.args[0])
		if err != nil {
			return nil, err
		}
		return in.ImportMemories(ctx, path)
	}, func(p *printer, r *engine.ImportResult) {
		p.Printf("Added %d, updated %d, and had %d already.\n", r.Added, r.Updated, r.Unchanged)
		for _, path := range r.Skipped {
			p.Styled(dim, "Skipped %s: it is no decision record.\n", path)
		}
	})
}

func memoryExportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Write all memories as JSON lines", Args: cobra.NoArgs}
	acceptJSONFlag(cmd)
	return withEngine(cmd, func(ctx context.Context, in *invocation) error { return in.ExportMemories(ctx, cmd.OutOrStdout()) })
}

// acceptJSONFlag is for the commands that print nothing but JSON.
func acceptJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
}

func memoryObserveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "observe",
		Short: "Pick rules and decisions out of a conversation on standard input",
		Long: `Pick rules and decisions out of a conversation on standard input.

It reads lines of {"session", "role": "user"|"assistant"|"tool", "text"}, and answers
each at once with {"stored": [...]}. A faulty line is answered with an "error" too.`,
		Args: cobra.NoArgs,
	}
	acceptJSONFlag(cmd)
	return withEngine(cmd, observeLines)
}

// observeLines goes on after a faulty line, and fails at the end.
func observeLines(ctx context.Context, in *invocation) error {
	const maxLine = 16 << 20
	answers := json.NewEncoder(in.cmd.OutOrStdout())
	answers.SetEscapeHTML(false)
	var firstFault error
	err := jsonlines.Each(in.cmd.InOrStdin(), maxLine, func(number int, line []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := observeLine(ctx, in, line)
		if err == nil {
			return answers.Encode(result)
		}
		if firstFault == nil {
			firstFault = fmt.Errorf("line %d: %s", number, err.Error()) // A faulty line is no wrong usage.
		}
		return answers.Encode(map[string]any{"stored": []any{}, "error": err.Error()})
	})
	return errors.Join(firstFault, err)
}

func observeLine(ctx context.Context, in *invocation, line []byte) (*engine.ObserveResult, error) {
	var event engine.ObserveRequest
	if err := json.Unmarshal(line, &event); err != nil {
		return nil, fmt.Errorf(`want an object like {"role": "user", "text": "..."}: %w`, err)
	}
	return in.Observe(ctx, event)
}

func memoryChangesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "Remember what the uncommitted work does to public interfaces and dependencies",
		Args:  cobra.NoArgs,
	}
	return withResult(cmd, func(ctx context.Context, in *invocation) (*engine.ObserveResult, error) {
		return in.ObserveChanges(ctx, engine.ObserveChangesRequest{})
	}, func(p *printer, r *engine.ObserveResult) {
		if !printMemories(p, "Remembered:", r.Stored...) && !printMemories(p, "Updated:", r.Updated...) {
			p.Printf("Nothing new to remember.\n")
		}
	})
}
