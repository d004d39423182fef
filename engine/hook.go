package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

const (
	// Agents move longer context into a file: Claude Code at 10,000 characters, and Codex at 2,500 tokens.
	maxHookBytes  = 8000
	maxHookTokens = 2000
	// mapPatience is how long a hook waits for a cached map to catch up with the files.
	mapPatience = 400 * time.Millisecond
	indexRest   = 3 * time.Minute
)

// Hook is for `ctx-lsp hook`, and does what an event calls for. It returns when ctx
// ends, whatever is stuck, and the reply holds what was done even if there is an error.
func (e *Engine) Hook(ctx context.Context, event agentio.Event) (*agentio.Reply, error) {
	budget, budgetErr := inTime(ctx, budgetPatience, func(ctx context.Context) (agentio.Reply, error) { return e.checkBudget(ctx, event) })
	if budget.Halt != "" {
		return &budget, budgetErr
	}
	reply, err := inTime(ctx, time.Minute, func(ctx context.Context) (agentio.Reply, error) { return e.react(ctx, event) })
	reply.Notices = append(budget.Notices, reply.Notices...)
	if event.Moment == agentio.BeforeTool {
		reply.Ask, reply.Instead = e.guard(event)
	}
	return &reply, errors.Join(budgetErr, err)
}

// inTime gives up on work after a while, since a wait for SQLite's lock cannot be interrupted.
func inTime[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (none T, err error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if r := recover(); r != nil {
				o.err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
			}
			done <- o
		}()
		o.value, o.err = work(ctx)
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// A hookCall is one event being answered, with its session's state at hand.
type hookCall struct {
	*Engine
	agentio.Event
	state  *session.State
	reply  agentio.Reply
	errs   []error
	tokens int // of reply.Context
	// snapshot returns nil if the map is not ready.
	snapshot func() *analysis.Snapshot
}

func (e *Engine) react(ctx context.Context, event agentio.Event) (agentio.Reply, error) {
	c := &hookCall{Engine: e, Event: event}
	c.snapshot = sync.OnceValue(func() *analysis.Snapshot { return c.readyMap(ctx) })
	ctx = seeingCodeLazily(ctx, c.snapshot)
	key := session.Key{ID: event.Session, Subagent: event.Subagent}

	var steps []func(context.Context)
	switch event.Moment {
	case agentio.SessionStarted, agentio.SessionResumed:
		if event.Moment == agentio.SessionStarted && event.Subagent == "" {
			c.check(e.sessions().StartAfresh(event.Session))
		}
		steps = append(steps, c.start, c.correct)
	case agentio.Prompted:
		steps = append(steps, c.prompt)
	case agentio.BeforeTool:
		if event.Task != nil {
			c.check(e.sessions().Announce(*event.Task, key))
		}
		if len(event.Edits) > 0 {
			steps = append(steps, c.beforeEdit)
		}
	case agentio.AfterTool:
		if len(event.Edits) > 0 || event.Command != "" {
			steps = append(steps, c.afterTool)
		}
	case agentio.TurnEnded:
		steps = append(steps, c.endTurn)
	}
	if len(steps) == 0 {
		return c.reply, errors.Join(c.errs...)
	}
	c.check(e.inSession(ctx, key, func(state *session.State) error {
		if c.state = state; !c.Deaf && c.say(state.Deferred) {
			state.Deferred = ""
		}
		for _, step := range steps {
			step(ctx)
		}
		if c.Deaf {
			c.deferContext()
		}
		return ctx.Err() // A reply that comes too late is not delivered, so nothing of it is held.
	}))
	return c.reply, errors.Join(c.errs...)
}

func (c *hookCall) check(err error) {
	if err != nil {
		c.errs = append(c.errs, err)
	}
}

// say adds to the model's context, unless that would pass an agent's limit.
func (c *hookCall) say(text string) bool {
	tokens := tokenest.Of(text)
	if c.tokens+tokens > maxHookTokens || len(c.reply.Context)+len(text) > maxHookBytes {
		return false
	}
	c.reply.Context, c.tokens = c.reply.Context+text, c.tokens+tokens
	return true
}

// deferContext keeps the context for the next moment at which the agent takes any.
func (c *hookCall) deferContext() {
	text := c.state.Deferred + c.reply.Context
	if len(text) > maxHookBytes || tokenest.Of(text) > maxHookTokens {
		text, c.state.Held.Memories = c.reply.Context, nil // so that what is dropped is sent again
	}
	c.state.Deferred, c.reply.Context = text, ""
}

// quoteMemories adds, under a heading, those that the session lacks. It returns how many did not fit in maxBytes.
func (c *hookCall) quoteMemories(heading string, memories []memory.Memory, maxBytes int) (left int) {
	heading += "\n"
	for _, m := range memories {
		if c.state.Held.Memories[m.ID] {
			continue
		}
		line := "- " + quote(m) + "\n"
		if len(line) > maxBytes || !c.say(heading+line) {
			left++
			continue
		}
		heading, maxBytes = "", maxBytes-len(line)
		give(c.state, m, c.Text)
	}
	return left
}

// correct tells the session of the memories that it holds and that no longer hold.
func (c *hookCall) correct(ctx context.Context) {
	for _, correction := range c.correctMemories(ctx, &c.state.Held) {
		correction.settle(c.say("ctx-lsp: " + correction.text + "\n"))
	}
}

func (c *hookCall) notify(format string, args ...any) {
	c.reply.Notices = append(c.reply.Notices, "ctx-lsp: "+strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// readyMap never builds the map. It asks for that only in a repository, since
// an agent can be started in any folder, however large.
func (c *hookCall) readyMap(ctx context.Context) *analysis.Snapshot {
	m, err := c.Map()
	if err != nil || !c.config.Codemap.Incremental {
		return nil
	}
	if m.IsCached() {
		if snap, err := inTime(ctx, mapPatience, c.Snapshot); err == nil {
			return snap
		}
	}
	c.reply.WantsIndex = c.project.GitDir != "" && c.sessions().Due("index", indexRest)
	return nil
}
