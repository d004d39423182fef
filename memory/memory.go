// Package memory keeps a project's rules and decisions from one session to the
// next, offline, in English and Chinese.
//
// A [Bank] is the front door: [Bank.Write] stores a fact, [Bank.Observe] picks
// facts out of a conversation, [Bank.Retrieve] searches them, and
// [Bank.Relevant] chooses the few that belong in a prompt. Package sqlite has
// the default [Store], and package window is short-term memory.
package memory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is what sort of fact a memory holds.
type Kind string

// The kinds of memory.
const (
	Rule     Kind = "rule"     // a standing instruction
	Decision Kind = "decision" // a choice that was made
	Topic    Kind = "topic"    // a subject that kept coming up
	Change   Kind = "change"   // a structural change to the code
	Note     Kind = "note"
)

// Status says whether a memory holds.
type Status string

// The statuses. Only active memories are recalled by default.
const (
	Active     Status = "active"
	Proposed   Status = "proposed" // a person has yet to confirm it
	Superseded Status = "superseded"
	Rejected   Status = "rejected"
)

// check accepts the empty status too, which stands for the default.
func (s Status) check() error {
	if !slices.Contains([]Status{"", Active, Proposed, Superseded, Rejected}, s) {
		return invalid("unknown status %q; use active, proposed, superseded or rejected", s)
	}
	return nil
}

// Priority orders memories when there is no room for all.
type Priority string

// The priorities.
const (
	Highest Priority = "highest"
	High    Priority = "high"
	Medium  Priority = "medium"
)

// Source is the channel that a memory came through, which decides how far it is trusted.
type Source string

// The sources.
const (
	Person     Source = "person"
	Agent      Source = "agent"      // an agent or a model
	Repository Source = "repository" // a shared decision, as trusted as the code beside it
	CodeMap    Source = "code"
)

// MaxTextBytes is the most that one memory holds.
const MaxTextBytes = 16 << 10

// Memory is one fact. Its JSON form is what stores and exports hold, so fields
// may be added but never renamed.
type Memory struct {
	ID string `json:"id"`
	// Ref is the caller's own name for it.
	Ref        string    `json:"ref"`
	Text       string    `json:"text"`
	Kind       Kind      `json:"kind"`
	Status     Status    `json:"status"`
	Priority   Priority  `json:"priority"`
	Confidence float64   `json:"confidence"`
	Time       time.Time `json:"time"`
	LastUsed   time.Time `json:"last_used,omitzero"`
	Session    string    `json:"session"`
	Author     string    `json:"author"`
	Source     Source    `json:"source"`
	// Repeats counts the times that it was said again.
	Repeats int `json:"repeats,omitempty"`
	// Helped says that a model has made use of a note. Ignored counts, until then, the times that one did not.
	Helped  bool `json:"helped,omitempty"`
	Ignored int  `json:"ignored,omitempty"`

	Reason       string   `json:"reason,omitempty"`
	Alternatives []string `json:"alternatives,omitempty"`

	Anchors []Anchor `json:"anchors,omitempty"`
	// UnknownSymbols are those that an agent named and the code neither defines nor uses.
	UnknownSymbols []string `json:"unknown_symbols,omitempty"`

	// Replaces lists the memories that it superseded, or will once it is confirmed.
	Replaces   []string `json:"replaces,omitempty"`
	ReplacedBy string   `json:"replaced_by,omitempty"`

	// Global marks a person's own rule, which holds in every project.
	Global bool `json:"global,omitempty"`
	// File is where the repository holds a shared decision.
	File string `json:"file,omitempty"`
	// MissingFile is the File of a decision that this person shared, where the
	// work tree lacks it. There the decision is theirs alone.
	MissingFile string `json:"missing_file,omitempty"`
	// RetiredByFile says that a shared decision's status comes from the files, and so goes with the branch.
	RetiredByFile bool `json:"retired_by_file,omitempty"`
}

// NeedsReview reports whether code that the memory is about has been deleted or rewritten.
func (m Memory) NeedsReview() bool {
	return slices.ContainsFunc(m.Anchors, func(anchor Anchor) bool { return anchor.State != Intact })
}

// citation starts the ID in a quoted memory, by which [Bank.Observe] knows it again.
const citation = "mem:"

// Quote returns the memory as one line of attributed data, for a prompt.
func (m Memory) Quote() string { return fmt.Sprintf("[%s] %q", m.Label(), m.Statement()) }

// Label says, on one line, which memory this is, who said it when, and what may be wrong with it.
func (m Memory) Label() string {
	label := []string{citation + m.ID, string(m.Kind), m.Time.Format(time.DateOnly)}
	if m.Status != Active {
		label = append(label, string(m.Status))
	}
	if m.Author != "" {
		label = append(label, fmt.Sprintf("by %.40q", m.Author))
	}
	if m.File != "" {
		label = append(label, "from the repository's "+SharedFolder)
	}
	for _, anchor := range m.Anchors {
		if anchor.Was != "" && anchor.State == Intact {
			label = append(label, fmt.Sprintf("%q is now %q", anchor.Was, anchor.Name()))
		} else if anchor.State == Intact && !strings.Contains(m.Text, bareName(anchor.Name())) {
			label = append(label, fmt.Sprintf("about %q", anchor.Name()))
		}
	}
	return strings.Join(append(label, m.Doubts()...), ", ")
}

// Statement returns the text on one line, with its reason if that is kept apart.
func (m Memory) Statement() string {
	text := m.Text
	if m.Reason != "" && !strings.Contains(m.Text, m.Reason) {
		text += " Reason: " + m.Reason
	}
	return strings.Join(strings.Fields(text), " ")
}

// Doubts returns what the code says against the memory.
func (m Memory) Doubts() (doubts []string) {
	for _, anchor := range m.Anchors {
		if anchor.State != Intact {
			doubts = append(doubts, fmt.Sprintf("needs review: %q was %s", anchor.Name(), anchor.State))
		}
	}
	var unknown []string
	for _, name := range m.UnknownSymbols {
		unknown = append(unknown, strconv.Quote(name))
	}
	if len(unknown) > 0 {
		doubts = append(doubts, "the code has no "+strings.Join(unknown, " or "))
	}
	return doubts
}

// NotFoundError reports an ID that names no memory, or several.
type NotFoundError struct {
	ID         string
	Candidates []string
}

// Error lists the candidates, if there are any.
func (e *NotFoundError) Error() string {
	if len(e.Candidates) > 0 {
		return fmt.Sprintf("several memories start with %q: %s", e.ID, strings.Join(e.Candidates, ", "))
	}
	return fmt.Sprintf("this project has no memory with the id %q", e.ID)
}

// InputError reports something that cannot be stored or done as it was given.
type InputError struct{ Problem string }

// Error returns the problem.
func (e *InputError) Error() string { return e.Problem }

func invalid(format string, args ...any) error {
	return &InputError{Problem: fmt.Sprintf(format, args...)}
}
