package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/location"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
)

// The default and the limits of a context request.
const (
	DefaultBudget = 8000
	maxBudget     = 2_000_000
	MaxTaskSize   = 1 << 20 // bytes
)

// ContextRequest asks for the pack for a task. It needs a task, a file or a diff.
type ContextRequest struct {
	Task     string   `json:"task,omitempty" jsonschema:"a sentence or a whole bug report; names, paths and error text help"`
	Budget   int      `json:"budget,omitempty" jsonschema:"the most tokens of text (default 8000)"`
	Files    []string `json:"files,omitempty" jsonschema:"where the work is known to be: PATH, PATH:LINE or PATH:FIRST-LAST"`
	Diff     bool     `json:"diff,omitempty" jsonschema:"start from the uncommitted changes, for a review"`
	Revision string   `json:"revision,omitempty" jsonschema:"start from all changes since this revision; main... means since the branch left main"`
	System   string   `json:"system,omitempty" jsonschema:"a system prompt to open the pack"`
	History  []Turn   `json:"history,omitempty" jsonschema:"the conversation so far, oldest first; it takes the room that code and memories leave"`

	Session  string `json:"session,omitempty" jsonschema:"any id; what earlier packs for it held is named and corrected, not sent again"`
	Subagent string `json:"subagent,omitempty" jsonschema:"a conversation within the session that starts afresh"`
	Full     bool   `json:"full,omitempty" jsonschema:"send what the session already holds, too"`
}

type (
	// ContextResult is a pack: its text, and a record of what went into it.
	ContextResult = pack.Pack
	// PackItem is one part of a pack, with its source, its cost and why it was chosen.
	PackItem = pack.Item
	// Turn is one message of a conversation.
	Turn = pack.Turn
)

// Context returns the code and the memories that a task needs, within a budget of tokens.
func (e *Engine) Context(ctx context.Context, r ContextRequest) (*ContextResult, error) {
	r.Task, r.Diff = strings.TrimSpace(r.Task), r.Diff || r.Revision != ""
	switch {
	case r.Task == "" && len(r.Files) == 0 && !r.Diff:
		return nil, Invalidf("the task is empty; describe it, or give a file or a diff to start from")
	case len(r.Task) > MaxTaskSize:
		return nil, Invalidf("the task is longer than the limit of %d bytes", MaxTaskSize)
	case r.Budget < 0 || r.Budget > maxBudget:
		return nil, Invalidf("the budget must be from 1 to %d tokens, not %d", maxBudget, r.Budget)
	}
	result, err := withGuess(ctx, e, func(snap *analysis.Snapshot, confirm func() error) (*ContextResult, error) {
		in := pack.Input{Task: r.Task, Budget: cmp.Or(r.Budget, DefaultBudget), System: r.System, History: r.History, Confirm: confirm}
		if !utf8.ValidString(r.Task) {
			in.Notes = append(in.Notes, "The task is not UTF-8, so only its ASCII was read.")
		}
		for _, place := range r.Files {
			if err := addPlace(&in, snap, place); err != nil {
				return nil, err
			}
		}
		if r.Diff {
			if err := e.addDiff(ctx, &in, snap, r.Revision); err != nil {
				return nil, err
			}
		}
		in.Recall = e.packMemories(snap, r.Task)
		return e.buildPack(ctx, snap, in, r)
	})
	if tooSmall, ok := errors.AsType[*pack.TooSmallError](err); ok {
		return nil, Invalidf("%v", tooSmall)
	}
	return result, err
}

// addPlace makes a pack start from PATH, PATH:LINE or PATH:FIRST-LAST.
func addPlace(in *pack.Input, snap *analysis.Snapshot, place string) error {
	path, lines, hasLines := location.Split(place)
	if _, isFile := snap.File(place); isFile {
		path, hasLines = place, false
	}
	file, err := snap.ResolveFile(path)
	switch {
	case err != nil:
		return err
	case !hasLines:
		in.Open = append(in.Open, file.Path)
	case lines.First < 1 || lines.Last < lines.First:
		return Invalidf("%s: lines start at 1, and a range runs forwards", place)
	case lines.First > file.Lines+1: // an editor's cursor can stand after the last line end
		return Invalidf("%s has %d lines, so there is no line %d", file.Path, file.Lines, lines.First)
	case file.Lines > 0:
		in.Focus = append(in.Focus, pack.Focus{Path: file.Path, First: min(lines.First, file.Lines), Last: min(lines.Last, file.Lines)})
	}
	return nil
}
