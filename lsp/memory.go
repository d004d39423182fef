package lsp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// remember stores the request's text, else the selection or the comment at the
// cursor. With none of them, it opens a draft.
func remember(ctx context.Context, c *call) (any, error) {
	if c.line > 0 && !c.has("path", "about", "global") {
		c.fields["path"], c.fields["line"] = c.path, c.line
	}
	if !c.has("text") && c.line > 0 {
		c.fields["text"] = decisionAt(c.text, c.selection)
	}
	if !c.has("text") {
		return c.openDraft(ctx)
	}
	return c.store(context.WithoutCancel(ctx))
}

func (c *call) store(ctx context.Context) (*engine.RememberResult, error) {
	result, err := operate[engine.RememberResult](ctx, c, "remember")
	if err != nil {
		return nil, err
	}
	wake(c.workspace.due)
	if c.show {
		c.server.showMessage(protocol.MessageTypeInfo, describeWrite(result))
	}
	return result, nil
}

func describeWrite(r *engine.RememberResult) string {
	text := "remembered"
	if r.Repeated {
		text = "already remembered"
	}
	if about := anchorNames(r.Memory); about != "" {
		text += " about " + about
	}
	text += ": " + excerpt(r.Memory.Text, 80)
	for _, old := range r.Superseded {
		text += "; it replaces: " + excerpt(old.Text, 60)
	}
	for _, other := range r.Conflicts {
		text += "; it may conflict with: " + excerpt(other.Text, 60)
	}
	if r.Redacted {
		text += "; a secret was removed"
	}
	return text
}

// recall searches for the request's query or the selection. With neither, it
// lists the decisions about the code at the cursor.
func recall(ctx context.Context, c *call) (any, error) {
	if !c.has("query") && c.line > 0 {
		start, end := c.text.offsets(c.selection)
		c.fields["query"] = strings.TrimSpace(string(c.text[start:end]))
	}
	result, err := c.findMemories(ctx)
	if err != nil {
		return nil, err
	}
	if c.show && len(result.Memories) == 0 {
		c.server.showMessage(protocol.MessageTypeInfo, "no memories found")
		return result, nil
	}
	return result, c.present(ctx, "memories.md", memoriesDocument(result.Memories))
}

func (c *call) findMemories(ctx context.Context) (*engine.MemoriesResult, error) {
	if c.has("query") || c.path == "" {
		return operate[engine.MemoriesResult](ctx, c, "recall")
	}
	symbol, err := c.symbol(ctx)
	if err != nil {
		return nil, err
	}
	decisions, err := c.server.insights(c.engine).DecisionsAbout(ctx, symbol)
	return &engine.MemoriesResult{Memories: append([]memory.Memory{}, decisions...)}, err
}

func memoriesDocument(memories []memory.Memory) string {
	var text strings.Builder
	text.WriteString("# Memories\n")
	for _, m := range memories {
		fmt.Fprintf(&text, "\n- %s\n  (%s; id %s)\n", markdownText(m.Statement()), markdownText(m.Label()), markdownText(m.ID))
	}
	return text.String()
}

// heading names a memory's kind and date, as in "Decision, 2026-03-01".
func heading(m memory.Memory) string {
	text := capitalize(string(m.Kind)) + ", " + m.Time.Local().Format(time.DateOnly)
	if m.File != "" {
		text += ", shared"
	}
	if m.NeedsReview() {
		text += ", may be out of date"
	}
	return text
}

func capitalize(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}

func anchorNames(m memory.Memory) string {
	var names []string
	for _, anchor := range m.Anchors {
		names = append(names, anchor.Name())
	}
	return excerpt(strings.Join(names, ", "), 60)
}

// saveDelay lets "save all", and a formatter's second save, count as one.
const saveDelay = 2 * time.Second

// followSaves has memory note the structural changes that saves make, until the workspace closes.
func (w *workspace) followSaves(context.Context) {
	for debounce(w.ctx, w.saved, saveDelay, nil) {
		w.server.guard("noting saved changes", func(context.Context) {
			e, err := w.acquire()
			if err != nil {
				return
			}
			defer e.release()
			if _, err := e.ObserveChanges(w.ctx, engine.ObserveChangesRequest{}); err != nil && w.ctx.Err() == nil {
				w.server.logf("saved changes were not noted: %v", err)
			}
		})
	}
}
