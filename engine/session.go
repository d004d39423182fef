package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

func (e *Engine) sessions() session.Store { return session.NewStore(e.dirs.Cache, e.Root()) }

// inSession lets change alter what is kept of a session. A state that cannot
// be kept only costs tokens, so that is a warning.
func (e *Engine) inSession(ctx context.Context, key session.Key, change func(*session.State) error) error {
	err, storeErr := e.sessions().Update(ctx, key, change)
	if storeErr != nil {
		e.warn("the session's state was not kept: " + storeErr.Error())
	}
	return err
}

// CallerSession returns the conversation whose hook announced a context
// request for a task. It answers once for each announcement.
func (e *Engine) CallerSession(task string) (session.Key, bool) { return e.sessions().Claim(task) }

// buildPack makes a pack, or for a session the difference from what it holds.
func (e *Engine) buildPack(ctx context.Context, snap *analysis.Snapshot, in pack.Input, r ContextRequest) (result *ContextResult, err error) {
	if r.Session == "" {
		return pack.Build(ctx, snap, in)
	}
	if person := personOf(ctx); person != "" { // Two people may choose the same id.
		r.Session = person + "\n" + r.Session
	}
	err = e.inSession(ctx, session.Key{ID: r.Session, Subagent: r.Subagent}, func(state *session.State) (err error) {
		result, err = e.buildDelta(ctx, snap, in, state, r.Full)
		return err
	})
	return result, err
}

func (e *Engine) buildDelta(ctx context.Context, snap *analysis.Snapshot, in pack.Input, state *session.State, full bool) (*ContextResult, error) {
	held := &state.Held
	outdated, err := held.Follow(snap)
	if err != nil {
		return nil, err
	}
	if !full {
		in.Holdings.Memories = maps.Clone(held.Memories)
		for _, piece := range held.Code {
			if piece.IsRecent(time.Now()) {
				in.Holdings.Code = append(in.Holdings.Code, piece.Lines())
			}
		}
	}
	var corrections []correction
	corrections, in.Holdings.Outdated = correctCode(snap, held, outdated)
	corrections = slices.Concat(e.correctMemories(ctx, held), corrections)
	for _, c := range corrections {
		in.Notes = append(in.Notes, c.text)
	}
	result, err := pack.Build(ctx, snap, in)
	if err != nil {
		return nil, err
	}
	for _, c := range corrections {
		c.settle(strings.Contains(result.Text, termtext.Line(c.text)))
	}
	return result, e.holdPack(ctx, snap, state, in.Task, result)
}

func (e *Engine) holdPack(ctx context.Context, snap *analysis.Snapshot, state *session.State, task string, p *ContextResult) error {
	for _, item := range p.Items {
		switch item.Kind {
		case pack.Code:
			if err := state.Held.Add(snap, pack.Lines{Path: item.Path, First: item.StartLine, Last: item.EndLine}, time.Now()); err != nil {
				return err
			}
		case pack.Remembered:
			if m, err := e.storedMemory(ctx, item.ID); err == nil {
				give(state, m, task)
			}
		}
	}
	return nil
}

// A correction tells a session that something it was sent no longer holds.
type correction struct {
	text string
	// settle records whether the text was sent. One that was not stays due.
	settle func(sent bool)
}

// correctCode returns a correction for each file, and the lines that now stand in place of the outdated.
func correctCode(snap *analysis.Snapshot, held *session.Held, outdated []session.Piece) (corrections []correction, now []pack.Lines) {
	byPath := map[string][]session.Piece{}
	for _, piece := range outdated {
		byPath[piece.Path] = append(byPath[piece.Path], piece)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		text := path + " is gone since it was sent."
		if _, exists := snap.File(path); exists {
			changes, lines := changesSince(snap, byPath[path])
			text = fmt.Sprintf("%s has changed since it was sent: %s.", path, listed(firstOf(changes, maxNoted), len(changes)))
			now = append(now, lines...)
		}
		corrections = append(corrections, correction{text, func(sent bool) {
			if !sent {
				held.Code = append(held.Code, byPath[path]...)
			}
		}})
	}
	return corrections, now
}

// changesSince says what has become of some pieces of one file.
func changesSince(snap *analysis.Snapshot, pieces []session.Piece) (changes []string, now []pack.Lines) {
	symbols := snap.SymbolsIn(pieces[0].Path)
	for _, piece := range pieces {
		change := piece.Symbol + " is gone"
		if piece.Symbol == "" {
			change = "lines outside definitions differ"
		}
		var lines []pack.Lines
		for _, s := range symbols[1:] {
			if s.Qualified == piece.Symbol {
				change = fmt.Sprintf("%s differs (now lines %d-%d)", s.Qualified, s.StartLine, s.EndLine)
				lines = append(lines, pack.Lines{Path: s.Path, First: s.StartLine, Last: s.EndLine})
			}
		}
		if !slices.Contains(changes, change) {
			changes, now = append(changes, change), append(now, lines...)
		}
	}
	return changes, now
}

// correctMemories finds the held memories that have been superseded, rejected or forgotten.
func (e *Engine) correctMemories(ctx context.Context, held *session.Held) (corrections []correction) {
	for _, id := range slices.Sorted(maps.Keys(held.Memories)) {
		m, err := e.storedMemory(ctx, id)
		if _, forgotten := errors.AsType[*memory.NotFoundError](err); !forgotten && (err != nil || m.Status == memory.Active) {
			continue
		}
		text := fmt.Sprintf("Memory %s, given earlier, no longer holds.", id)
		successor := ""
		if m.ReplacedBy != "" {
			if next, err := e.storedMemory(ctx, m.ReplacedBy); err == nil && next.Status == memory.Active {
				text, successor = text+" In its place: "+quote(next), next.ID
			}
		}
		corrections = append(corrections, correction{text, func(sent bool) {
			if !sent {
				return
			}
			if delete(held.Memories, id); successor != "" {
				held.Hold(successor)
			}
		}})
	}
	return corrections
}

// storedMemory does not follow anchors, which for each of many memories would take long.
func (e *Engine) storedMemory(ctx context.Context, id string) (memory.Memory, error) {
	return withMemory(ctx, e, func(bank *memory.Bank) (memory.Memory, error) { return bank.Get(seeingCode(ctx, nil), id) })
}

// quote is [memory.Memory.Quote] with a long text cut short.
func quote(m memory.Memory) string {
	const maxBytes = 800
	m.Text, m.Reason = termtext.Clip(m.Statement(), maxBytes), ""
	return m.Quote()
}
