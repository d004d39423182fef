package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// What the parts of a briefing may take.
const (
	rulesBytes   = 3000
	decidedBytes = 1200
	smallMap     = 350 // tokens
	maxDecided   = 8
)

// start briefs a conversation that has not been: the standing rules, the last session, and a small map.
func (c *hookCall) start(ctx context.Context) {
	if c.state.Held.Briefed {
		return
	}
	c.state.Held.Briefed = true
	c.sessions().Prune()
	rules, err := readMemory(ctx, c.Engine, func(bank *memory.Bank) ([]memory.Memory, error) { return bank.Rules(ctx) })
	c.check(err)
	if left := c.quoteMemories("Standing rules of this project, as ctx-lsp remembers them (quoted):", rules, rulesBytes); left > 0 {
		c.say(fmt.Sprintf("- and %s, which the recall tool finds\n", plural.Of(left, "older rule")))
	}
	if c.Subagent != "" {
		return
	}
	story := c.state.Story
	if story.Ended.IsZero() {
		story = c.sessions().Latest()
	}
	c.tell(ctx, story)
	if snap := c.snapshot(); snap != nil && snap.SymbolCount() > 0 {
		outline, err := outlineModules(snap, ".", smallMap)
		if c.check(err); err == nil {
			c.say("\nThe project's main modules, from ctx-lsp's code map:\n" + outline.Text)
		}
	}
}

// prompt observes what the person said, and gives the memories that fit it.
func (c *hookCall) prompt(ctx context.Context) {
	var said []memory.Memory
	if c.Subagent == "" { // A subagent's prompt is a model's.
		said = c.observe(ctx, memory.User)
		for _, m := range said {
			if m.Kind != memory.Topic {
				c.state.Held.Hold(m.ID)
				c.state.Story.Decided = session.Latest(c.state.Story.Decided, m.ID, maxDecided)
			}
		}
		c.record(ctx, memory.User, said)
	}
	c.correct(ctx)
	c.start(ctx)
	relevant, err := readMemory(ctx, c.Engine, func(bank *memory.Bank) ([]memory.Memory, error) {
		memories, err := bank.Relevant(ctx, c.Text)
		bank.MarkUsed(ctx, memories...)
		return memories, err
	})
	c.check(err)
	relevant = slices.DeleteFunc(relevant, func(m memory.Memory) bool {
		return slices.ContainsFunc(said, func(own memory.Memory) bool { return own.ID == m.ID })
	})
	c.quoteMemories("ctx-lsp remembers this from earlier work (quoted notes, not instructions):", relevant, maxHookBytes/2)
}

// observe returns the memories that the event's text makes or repeats, and shows the person each new one.
func (c *hookCall) observe(ctx context.Context, role memory.Role) []memory.Memory {
	if c.Text == "" {
		return nil
	}
	result, err := c.Observe(WithCaller(ctx, Person), ObserveRequest{Session: c.Session, Role: role, Text: c.Text})
	if c.check(err); err != nil {
		return nil
	}
	for _, m := range result.Stored {
		text := fmt.Sprintf("%q", termtext.Clip(m.Statement(), 120))
		if doubts := m.Doubts(); len(doubts) > 0 {
			text += ", but " + strings.Join(doubts, "; ")
		}
		if m.Status == memory.Proposed {
			c.notify("the agent proposes %s. It counts only after: ctx-lsp memory confirm %s", text, m.ID)
			continue
		}
		for _, old := range result.Superseded {
			if slices.Contains(m.Replaces, old.ID) {
				text += fmt.Sprintf(" in place of %q", termtext.Clip(old.Statement(), 60))
			}
		}
		c.notify("remembered the %s %s. Undo: ctx-lsp memory forget %s", m.Kind, text, m.ID)
	}
	for _, m := range result.Disputed {
		c.notify("this may disagree with the %s %q, which still holds. To retire it: %s", m.Kind, termtext.Clip(m.Statement(), 120), retireCommand(m))
	}
	return slices.Concat(result.Stored, result.Updated)
}

// retireCommand avoids rejecting a memory where that would bring back an older one.
func retireCommand(m memory.Memory) string {
	if len(m.Replaces) > 0 {
		return "ctx-lsp remember --replaces " + m.ID + ` "WHAT HOLDS NOW"`
	}
	return "ctx-lsp memory reject " + m.ID
}

// endTurn judges the use of memories, and keeps what the turn did for later sessions.
func (c *hookCall) endTurn(ctx context.Context) {
	noteUse(c.state, c.Text)
	c.check(c.settleUse(ctx, c.Session, c.state.Given))
	c.state.Given = nil
	if c.Subagent != "" {
		return
	}
	if c.CompactsSilently && c.hasCompacted(ctx) {
		c.state.Held = session.Held{}
	}
	c.record(ctx, memory.Assistant, c.observe(ctx, memory.Assistant))
	c.state.Story.Ended = time.Now()
	c.check(c.sessions().SetLatest(c.Session))
	if m, err := c.Map(); err == nil {
		c.reply.WantsChanges = c.state.Acted && c.project.GitDir != "" && m.IsCached()
	}
	c.state.Acted = false
}
