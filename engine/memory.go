package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// Memory returns the project's long-term memory, and creates the database if there is none.
// For a person named by [WithPerson] it lacks the owner's global rules.
func (e *Engine) Memory(ctx context.Context) (*memory.Bank, error) {
	bank, guests := &e.bank, ""
	if personOf(ctx) != "" {
		bank, guests = &e.guestBank, "/guests"
	}
	return bank.get(func() (*memory.Bank, error) {
		settings := e.config.Memory.LongTerm
		store, err := e.openStore(ctx)
		if err != nil {
			return nil, err
		}
		weights := settings.Retrieval
		options := memory.Options{
			Project: store.project(e.identity().ID), Owner: store.member + guests, Root: e.Root(), Author: e.project.UserName, Code: e.memoryCode,
			Ranker: memory.Fusion{Semantic: weights.SemanticWeight, Time: weights.TimeWeight, Structure: weights.StructureWeight},
			Warn:   func(err error) { e.warn(err.Error()) },
		}
		if embedder := settings.Embedder; embedder.URL != "" || embedder.Model != "" {
			if embedder.URL == "" || embedder.Model == "" {
				e.warn("memory.long_term.embedder needs both url and model; recall uses the built-in embedder")
			} else {
				options.Embedder = memory.Endpoint{URL: embedder.URL, Model: embedder.Model, Key: os.Getenv(embedder.KeyEnv)}
			}
		}
		if e.extensions.ranker != nil {
			options.Ranker = e.extensions.ranker
		}
		bank := memory.New(store, options)
		for _, former := range e.identity().Former {
			if err := store.adopt(ctx, bank, former); err != nil {
				e.warn(fmt.Sprintf("memories kept under %s were not moved to this project: %v", former, err))
			}
		}
		return bank, nil
	})
}

// readMemory runs read, unless nothing can be remembered yet, so that reading creates no database.
func readMemory[T any](ctx context.Context, e *Engine, read func(*memory.Bank) (T, error)) (none T, err error) {
	_, noDatabase := os.Stat(e.localDatabase())
	_, noShared := os.Stat(filepath.Join(e.Root(), memory.SharedFolder))
	if errors.Is(noDatabase, fs.ErrNotExist) && noShared != nil && !e.usesPostgres() && e.extensions.store == nil {
		return none, nil
	}
	return withMemory(ctx, e, read)
}

func withMemory[T any](ctx context.Context, e *Engine, use func(*memory.Bank) (T, error)) (none T, err error) {
	bank, err := e.Memory(ctx)
	if err != nil {
		return none, err
	}
	result, err := use(bank)
	if _, wrong := errors.AsType[*memory.InputError](err); wrong {
		return none, Invalidf("%v", err)
	}
	if missing, ok := errors.AsType[*memory.NotFoundError](err); ok && len(missing.Candidates) == 0 {
		return none, fmt.Errorf("%w; `ctx-lsp memory list --all` shows them", err)
	}
	return result, err
}

// RememberRequest is a fact to keep.
type RememberRequest struct {
	Text     string      `json:"text" jsonschema:"the rule or decision, with its reason, in a sentence or two"`
	Kind     memory.Kind `json:"kind,omitempty" jsonschema:"rule, decision or note; by default read from the text"`
	About    []string    `json:"about,omitempty" jsonschema:"symbols, paths or PATH:LINE that it concerns"`
	Replaces []string    `json:"replaces,omitempty" jsonschema:"ids of the memories that it supersedes"`
	// Path and Line are where in the code it was made. Unlike About, a place that the map lacks is no error.
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Session string `json:"session,omitempty"`
	// Global and Share are a person's alone.
	Global bool `json:"global,omitempty"`
	Share  bool `json:"share,omitempty"`
}

// RememberResult is the memory, and what it did to others.
type RememberResult struct{ memory.Written }

// Remember stores a fact: as active from a person, and as proposed from an agent.
func (e *Engine) Remember(ctx context.Context, r RememberRequest) (*RememberResult, error) {
	entry := memory.Entry{Text: r.Text, Kind: r.Kind, Session: r.Session, Replaces: r.Replaces, Global: r.Global, Share: r.Share}
	if entry.Author = personOf(ctx); entry.Author != "" && r.Global {
		return nil, fmt.Errorf("a global rule reaches all of the owner's projects, so %w", ErrNotOwner)
	}
	if r.Global && len(r.About) > 0 {
		return nil, Invalidf("a global rule holds in every project, so it cannot be about this one's code")
	}
	if len(r.About) > 0 || r.Path != "" {
		snap, err := e.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		if entry.About, err = e.resolveAbout(snap, r); err != nil {
			return nil, err
		}
		ctx = seeingCode(ctx, snap)
	}
	return withMemory(ctx, e, func(bank *memory.Bank) (*RememberResult, error) {
		written, err := bank.Write(ctx, sourceOf(ctx), entry)
		if err != nil {
			return nil, err
		}
		return &RememberResult{written}, nil
	})
}

func sourceOf(ctx context.Context) memory.Source {
	if callerOf(ctx) == Person {
		return memory.Person
	}
	return memory.Agent
}

func (e *Engine) resolveAbout(snap *analysis.Snapshot, r RememberRequest) ([]memory.Symbol, error) {
	var about []memory.Symbol
	if symbol, ok := snap.Enclosing(r.Path, r.Line); ok {
		about = append(about, memorySymbol(symbol))
	} else if _, ok := snap.File(r.Path); ok {
		about = append(about, memory.Symbol{Path: r.Path})
	}
	for _, name := range r.About {
		symbols, err := snap.ResolveAll(name)
		if err == nil {
			about = append(about, memorySymbol(symbols[0]))
			continue
		}
		// A folder, or a file that the map does not read.
		path := strings.TrimSuffix(name, "/")
		if _, statErr := os.Lstat(filepath.Join(e.Root(), path)); statErr != nil || !fs.ValidPath(path) {
			return nil, err
		}
		about = append(about, memory.Symbol{Path: path})
	}
	return about, nil
}

// RecallRequest is a search of memory.
type RecallRequest struct {
	Query string `json:"query" jsonschema:"a question, some words, a symbol or a path, in English or Chinese"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most memories (default 10)"`
	All   bool   `json:"all,omitempty" jsonschema:"include superseded, proposed and rejected ones"`
}

// MemoriesResult is a list of memories.
type MemoriesResult struct {
	Memories []memory.Memory `json:"memories"`
	// Proposed counts the memories that wait for a person, where a list leaves them out.
	Proposed int `json:"proposed,omitempty"`
}

// Recall returns the memories that best answer a query, best first.
func (e *Engine) Recall(ctx context.Context, r RecallRequest) (*MemoriesResult, error) {
	if strings.TrimSpace(r.Query) == "" {
		return nil, Invalidf("the query is empty; `ctx-lsp memory list` shows all memories")
	}
	if r.Limit < 0 {
		return nil, Invalidf("the limit must not be negative")
	}
	memories, err := readMemory(ctx, e, func(bank *memory.Bank) ([]memory.Memory, error) {
		memories, err := bank.Retrieve(ctx, memory.Query{Text: r.Query, Limit: r.Limit, All: r.All})
		// Those further down were merely listed.
		bank.MarkUsed(ctx, firstOf(memories, 1)...)
		return memories, err
	})
	if err != nil {
		return nil, err
	}
	return &MemoriesResult{Memories: append([]memory.Memory{}, memories...)}, nil
}

// String quotes the memories, one a line, for a model.
func (r *MemoriesResult) String() string {
	if len(r.Memories) == 0 {
		return "No memories.\n"
	}
	var text strings.Builder
	for _, m := range r.Memories {
		text.WriteString(m.Quote() + "\n")
	}
	return text.String()
}
