package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
	"github.com/ctx-lsp/ctx-lsp/internal/breaker"
	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/shell"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// maxEditedFiles is how many files a session's story names.
const maxEditedFiles = 12

// beforeEdit gives the decisions about the code that is about to change.
func (c *hookCall) beforeEdit(ctx context.Context) {
	var targets []memory.Symbol
	editing := map[string][]string{}
	for _, edit := range c.Edits {
		path, ok := c.projectPath(c.Dir, edit.Path)
		if !ok {
			continue
		}
		symbols := editedSymbols(c.snapshot(), path, edit)
		if len(symbols) == 0 {
			targets = append(targets, memory.Symbol{Path: path})
		}
		for _, symbol := range symbols {
			targets, editing[path] = append(targets, memorySymbol(symbol)), append(editing[path], symbol.Qualified)
		}
	}
	if c.state.Editing = editing; len(targets) == 0 {
		return
	}
	decisions, err := readMemory(ctx, c.Engine, func(bank *memory.Bank) ([]memory.Memory, error) {
		exact, err := bank.About(ctx, targets...)
		if err != nil {
			return nil, err
		}
		around, err := bank.Relevant(seeingCode(ctx, nil), "", targets...) // The anchors have just been followed.
		return append(exact, around...), err
	})
	c.check(err)
	decisions = slices.DeleteFunc(decisions, func(m memory.Memory) bool { return isChange(m) || m.Kind == memory.Topic })
	// An edit that is refused takes its context with it.
	if ask, _ := c.guard(c.Event); ask != "" {
		c.Deaf = true
	}
	c.quoteMemories("ctx-lsp remembers this about the code being edited (quoted notes, not instructions):", decisions, maxHookBytes/2)
}

// editedSymbols returns the definitions whose lines an edit changes, or nothing if it cannot be placed.
func editedSymbols(snap *analysis.Snapshot, path string, edit agentio.Edit) (symbols []analysis.Symbol) {
	if snap == nil {
		return nil
	}
	file, _ := snap.File(path)
	text, err := snap.Lines(path, 1, file.Lines)
	old, replacement := strings.ReplaceAll(edit.Old, "\r\n", "\n"), strings.ReplaceAll(edit.New, "\r\n", "\n")
	if old == "" {
		old = text
	}
	at := strings.Index(text, old)
	if err != nil || at < 0 {
		return nil
	}
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(replacement, "\n")
	first := 1 + strings.Count(text[:at], "\n")
	// Agents quote unchanged lines around a change. One line stays, for a pure insertion.
	for len(oldLines) > 1 && len(newLines) > 0 && oldLines[len(oldLines)-1] == newLines[len(newLines)-1] {
		oldLines, newLines = oldLines[:len(oldLines)-1], newLines[:len(newLines)-1]
	}
	for len(oldLines) > 1 && len(newLines) > 0 && oldLines[0] == newLines[0] {
		oldLines, newLines, first = oldLines[1:], newLines[1:], first+1
	}
	for line := first; line < first+len(oldLines); line++ {
		symbol, ok := snap.Enclosing(path, line)
		if ok && !slices.Contains(symbols, symbol) {
			symbols = append(symbols, symbol)
		}
	}
	return slices.DeleteFunc(symbols, func(s analysis.Symbol) bool { return s.Kind == lang.File })
}

// afterTool keeps track of edits and of the checks between them.
func (c *hookCall) afterTool(ctx context.Context) {
	if c.Failed && c.Command == "" {
		return
	}
	c.state.Acted = true
	commands := shell.Parse(c.Command)
	for _, path := range c.writtenPaths(c.Event, commands) {
		if len(c.Edits) == 0 && !c.isSource(path) {
			continue // such as a log that a test run writes
		}
		c.state.Story.Edited = session.Latest(c.state.Story.Edited, path, maxEditedFiles)
		if len(c.state.Editing[path]) == 0 {
			c.state.Breaker.Edit("`" + path + "`")
		}
		for _, name := range c.state.Editing[path] {
			c.state.Breaker.Edit(fmt.Sprintf("`%s` (%s)", name, path))
		}
		delete(c.state.Editing, path)
	}
	for _, edit := range c.Edits {
		noteUse(c.state, edit.New)
	}
	var checks []string
	for _, command := range commands {
		if command.IsCheck() {
			checks = append(checks, strings.Join(command.Words, " "))
		}
	}
	if len(checks) > 0 && c.config.Agents.LoopLimit > 0 {
		c.watchForLoop(ctx, secrets.Redact(termtext.Clip(strings.Join(checks, "; "), 200)))
	}
}

func (c *hookCall) isSource(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	return slices.ContainsFunc(analysis.Languages(), func(language lang.Language) bool { return language.Handles(name) })
}

func (c *hookCall) watchForLoop(ctx context.Context, check string) {
	failure, failed := breaker.Read(c.Output, c.Failed)
	if !failed {
		c.state.Breaker.Pass(check)
		return
	}
	loop := c.state.Breaker.Fail(check, failure, time.Now(), c.config.Agents.LoopLimit)
	if loop == nil {
		return
	}
	text := fmt.Sprintf("%s edited %d times, %s", loop.Code, loop.Edits, loop.Failure)
	if spent := c.spentSince(ctx, loop.Since); spent != "" {
		text += ", " + spent
	}
	c.say("ctx-lsp sees a loop: " + text + ". More edits of this kind are unlikely to help; the cause may lie elsewhere, or the person may know.\n")
	if loop.Halt {
		c.reply.Halt = "ctx-lsp stopped a loop: " + text + ". Any prompt continues the session."
	} else {
		c.notify("this looks like a loop: %s.", text)
	}
}
