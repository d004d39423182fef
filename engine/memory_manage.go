package engine

import (
	"context"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

// MemoryListRequest chooses which memories to list: by default the active ones.
type MemoryListRequest struct {
	All bool `json:"all,omitempty" jsonschema:"include superseded, proposed and rejected ones"`
	// Review lists those that wait for a person: the proposed, and those whose code has changed.
	Review bool `json:"review,omitempty" jsonschema:"only those that wait for a person's review"`
}

// MemoryList lists the project's memories and the person's global ones, newest first.
func (e *Engine) MemoryList(ctx context.Context, r MemoryListRequest) (*MemoriesResult, error) {
	memories, err := readMemory(ctx, e, func(bank *memory.Bank) ([]memory.Memory, error) {
		switch {
		case r.Review:
			return bank.ToReview(ctx)
		case r.All:
			return bank.List(ctx)
		}
		return bank.List(ctx, memory.Active, memory.Proposed)
	})
	if err != nil {
		return nil, err
	}
	result := &MemoriesResult{Memories: []memory.Memory{}}
	if len(memories) > 0 {
		result.Memories = memories
	}
	if !r.Review && !r.All {
		result.Memories = slices.DeleteFunc(result.Memories, func(m memory.Memory) bool { return m.Status == memory.Proposed })
		result.Proposed = len(memories) - len(result.Memories)
	}
	return result, nil
}

// MemoryRequest names one memory.
type MemoryRequest struct {
	ID string `json:"id" jsonschema:"a memory's id, or a unique start of it"`
}

// MemoryResult is one memory, and those that the operation changed beside it.
type MemoryResult = memory.Revision

// MemoryShow returns one memory, whatever its status.
func (e *Engine) MemoryShow(ctx context.Context, r MemoryRequest) (*MemoryResult, error) {
	return withMemory(ctx, e, func(bank *memory.Bank) (*MemoryResult, error) {
		m, err := bank.Get(ctx, r.ID)
		if err != nil {
			return nil, err
		}
		return &MemoryResult{Memory: m}, nil
	})
}

// MemoryConfirm makes a memory active, and ends its review.
func (e *Engine) MemoryConfirm(ctx context.Context, r MemoryRequest) (*MemoryResult, error) {
	return e.reviseMemory(ctx, r, (*memory.Bank).Confirm)
}

// MemoryReject marks a memory as wrong, and brings back what it superseded.
func (e *Engine) MemoryReject(ctx context.Context, r MemoryRequest) (*MemoryResult, error) {
	return e.reviseMemory(ctx, r, (*memory.Bank).Reject)
}

// MemoryForget erases a memory, and brings back what it superseded.
func (e *Engine) MemoryForget(ctx context.Context, r MemoryRequest) (*MemoryResult, error) {
	result, err := e.reviseMemory(ctx, r, (*memory.Bank).Forget)
	if err != nil {
		return nil, err
	}
	store, err := e.openStore(ctx)
	if err != nil {
		return nil, err
	}
	return result, store.forgetOriginals(ctx, result.Memory.ID, e.identity().Former)
}

func (e *Engine) reviseMemory(
	ctx context.Context, r MemoryRequest, revise func(*memory.Bank, context.Context, string) (memory.Revision, error),
) (*MemoryResult, error) {
	if callerOf(ctx) != Person {
		return nil, ErrNotAllowed
	}
	return withMemory(ctx, e, func(bank *memory.Bank) (*MemoryResult, error) {
		revision, err := revise(bank, ctx, r.ID)
		if err != nil {
			return nil, err
		}
		return &revision, nil
	})
}

// ObserveRequest is one message of a conversation.
type ObserveRequest = memory.Event

// ObserveResult tells what an event did to memory, which for most is nothing.
type ObserveResult struct {
	Stored []memory.Memory `json:"stored"`
	// Updated were there already: said again, or a topic or change that has moved on.
	Updated    []memory.Memory `json:"updated,omitempty"`
	Superseded []memory.Memory `json:"superseded,omitempty"`
	// Disputed still hold, although a person's message seems to take them back.
	Disputed []memory.Memory `json:"disputed,omitempty"`
}

// Observe stores the rules, decisions and recurring topics in a message. An
// agent that relays a user's words is believed no more than for its own.
func (e *Engine) Observe(ctx context.Context, r ObserveRequest) (*ObserveResult, error) {
	if callerOf(ctx) != Person && r.Role == memory.User {
		r.Role = memory.Assistant
	}
	if person := personOf(ctx); person != "" {
		r.Author = person
	}
	return withMemory(ctx, e, func(bank *memory.Bank) (*ObserveResult, error) {
		results, err := bank.Observe(ctx, r)
		if err != nil {
			return nil, err
		}
		result := observed(results...)
		if r.Role == memory.User {
			result.Disputed, err = bank.Disputed(ctx, r.Text)
		}
		return result, err
	})
}

func observed(results ...memory.Written) *ObserveResult {
	result := &ObserveResult{Stored: []memory.Memory{}}
	for _, written := range results {
		if written.Repeated {
			result.Updated = append(result.Updated, written.Memory)
		} else {
			result.Stored = append(result.Stored, written.Memory)
		}
		result.Superseded = slices.Concat(result.Superseded, written.Superseded)
	}
	return result
}
