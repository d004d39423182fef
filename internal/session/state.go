// Package session keeps what hooks and servers know of an agent's session, in
// small private files. Losing them costs tokens and a summary, never a memory.
package session

import (
	"slices"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/breaker"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
)

// A Key names one conversation. A subagent has its own, since it reads none of its parent's.
type Key struct {
	ID       string `json:"id"`
	Subagent string `json:"subagent,omitempty"`
}

// State is all that is kept of a conversation.
type State struct {
	// Generation changes when the conversation is compacted.
	Generation string `json:"generation,omitempty"`
	Held       Held   `json:"held,omitzero"`
	// Given are the memories of this turn, whose use is judged when it ends.
	Given []Given `json:"given,omitempty"`
	// Deferred is context that the agent could not take when it was due.
	Deferred string `json:"deferred,omitempty"`
	// Editing lists, for each file, the symbols that its latest edit was about to change.
	Editing map[string][]string `json:"editing,omitempty"`
	// Size is that of the latest prompt, in tokens, where its fall is the only sign of compaction.
	Size int64 `json:"size,omitempty"`
	// Acted says that this turn has edited a file or run a command.
	Acted   bool            `json:"acted,omitempty"`
	Breaker breaker.Breaker `json:"breaker,omitzero"`
	Story   Story           `json:"story,omitzero"`
}

// Held is what stands in the conversation, and goes when it is compacted.
type Held struct {
	Briefed  bool            `json:"briefed,omitempty"`
	Code     []Piece         `json:"code,omitempty"`
	Memories map[string]bool `json:"memories,omitempty"`
}

// Hold notes that the conversation has a memory.
func (h *Held) Hold(id string) {
	if h.Memories == nil {
		h.Memories = map[string]bool{}
	}
	h.Memories[id] = true
}

// Given is a memory that was put before the agent.
type Given struct {
	ID     string `json:"id"`
	Tokens int    `json:"tokens"`
	// Terms are hashes of those of its search terms that the prompt lacked.
	Terms []uint32 `json:"terms,omitempty"`
	Used  bool     `json:"used,omitempty"`
}

// Story is what a later session is told of this one.
type Story struct {
	// Turns are the latest messages, after a rolling summary of the others.
	Turns []window.Message `json:"turns,omitempty"`
	// Decided lists the memories that the person made, and Edited the files that changed, latest last.
	Decided []string  `json:"decided,omitempty"`
	Edited  []string  `json:"edited,omitempty"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Latest moves an item to the end of a list, and drops the oldest beyond a limit.
func Latest(list []string, item string, limit int) []string {
	list = append(slices.DeleteFunc(list, func(other string) bool { return other == item }), item)
	return list[max(len(list)-limit, 0):]
}
