package memory

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Entry is something to remember. Only Text is needed.
type Entry struct {
	Text string
	// Kind is read from the text unless it is given.
	Kind                 Kind
	Ref, Session, Author string
	// About is the code that it concerns, besides what Text names.
	About []Symbol
	// Replaces lists the IDs of memories that it supersedes.
	Replaces []string
	// Global makes it hold in all of the person's projects.
	Global bool
	// Share also writes it into the repository, under [SharedFolder].
	Share bool
}

// Written tells what came of a write.
type Written struct {
	Memory Memory `json:"memory"`
	// Repeated says that Memory was there already, and nothing was added.
	Repeated   bool     `json:"repeated,omitempty"`
	Superseded []Memory `json:"superseded,omitempty"`
	// Conflicts seem to disagree with Memory. They stay as they are.
	Conflicts []Memory `json:"conflicts,omitempty"`
	// Redacted says that a secret was removed from the text.
	Redacted bool `json:"redacted,omitempty"`
}

// Write stores an entry. What a [Person] writes is active at once, and
// supersedes the memories that it names or explicitly reverses. From any other
// source it is only proposed, and leaves a person's memories alone.
func (b *Bank) Write(ctx context.Context, source Source, entry Entry) (Written, error) {
	switch {
	case source != Person && (entry.Global || entry.Share):
		return Written{}, invalid("only a person can make a memory global or share it")
	case entry.Global && entry.Share:
		return Written{}, invalid("a memory is either global, which is personal, or shared with the team")
	case entry.Share && b.options.Root == "":
		return Written{}, invalid("sharing a memory needs a project folder")
	}
	m, err := b.draft(ctx, source, entry)
	if err != nil {
		return Written{}, err
	}
	var written Written
	err = b.update(ctx, func(writer Writer) error {
		written, err = b.admit(writer, m, entry)
		return err
	})
	written.Redacted = strings.Count(m.Text, secrets.Mark) > strings.Count(entry.Text, secrets.Mark)
	return written, err
}

// draft does what needs no lock: cleaning the text, reading it, and anchoring it.
func (b *Bank) draft(ctx context.Context, source Source, entry Entry) (Memory, error) {
	m := Memory{
		ID: idOf(rand.Uint64()), Ref: entry.Ref, Text: entry.Text, Kind: entry.Kind, Status: Active, Priority: Highest, Confidence: 0.95,
		Time: b.now(), Session: entry.Session, Author: entry.Author, Source: Person, Global: entry.Global,
	}
	if source != Person {
		m.Source, m.Status, m.Priority, m.Confidence = Agent, Proposed, Medium, 0.5
	}
	if source == Person && m.Author == "" && b.options.Author != nil {
		m.Author = b.options.Author()
	}
	if err := m.clean(); err != nil {
		return Memory{}, err
	}
	if m.Kind == "" {
		m.Kind = kindOf(speech.KindOf(m.Text))
		if m.Kind == Note && entry.Global {
			m.Kind = Rule
		} else if m.Kind == Note && (entry.Share || len(entry.Replaces) > 0 || len(entry.About) > 0) {
			m.Kind = Decision
		}
	}
	m.Reason = speech.Reason(m.Text)
	if m.Kind != Note {
		m.Alternatives = speech.Alternatives(m.Text)
	}
	if !m.Global {
		b.anchorer(ctx).anchor(&m, entry.About, properNames(m.Text))
	}
	return m, nil
}

func kindOf(kind speech.Kind) Kind {
	switch kind {
	case speech.Rule:
		return Rule
	case speech.Decision:
		return Decision
	}
	return Note
}

// admit stores m, unless it repeats a memory, and retires what it replaces.
func (b *Bank) admit(writer Writer, m Memory, entry Entry) (Written, error) {
	named, err := b.resolve(writer, entry.Replaces...)
	if err != nil {
		return Written{}, err
	}
	twins, err := b.load(writer, b.index.WithGist(gistOf(m.Text))...)
	if err != nil {
		return Written{}, err
	}
	written := Written{Memory: m}
	if at := slices.IndexFunc(twins, func(twin Memory) bool { return m.repeats(twin) && !holds(named, twin.ID) }); at >= 0 {
		written = Written{Memory: twins[at], Repeated: true}
		if m.Source != Person {
			return written, nil // An agent adds no weight, and revives nothing.
		}
		written.Memory.strengthen(m)
	}
	similar, err := b.load(writer, b.alike(m.Text, classActive|classProposed)...)
	if err != nil {
		return Written{}, err
	}
	similar = slices.DeleteFunc(similar, func(older Memory) bool {
		return older.ID == written.Memory.ID || holds(named, older.ID) || holds(twins, older.ID) || older.Kind == Change
	})
	for i, relation := range speech.ParseClaim(m.Text).AgainstEach(textsOf(similar)) {
		switch older := similar[i]; {
		// One project's choice does not undo a rule for all, nor the other way round.
		case relation == speech.Reverses && older.Global == m.Global:
			named = append(named, older)
		case relation != speech.Unrelated, slices.ContainsFunc(twins, func(twin Memory) bool { return twin.ReplacedBy == older.ID }):
			written.Conflicts = append(written.Conflicts, older)
		}
	}
	for _, older := range named {
		written.Memory.Replaces = appendNew(written.Memory.Replaces, older.ID)
	}
	if entry.Share {
		if err := b.name(writer, &written); err != nil {
			return Written{}, err
		}
	}
	if written.Superseded, err = b.retire(writer, written.Memory); err != nil {
		return Written{}, err
	}
	if err := b.save(writer, written.Memory); err != nil || !entry.Share {
		return written, err
	}
	return written, b.publish(written.Memory)
}

// repeats reports whether m, which says the same as twin, should be folded into it.
func (m Memory) repeats(twin Memory) bool {
	retired := twin.Status == Superseded || twin.Status == Rejected
	// "Must stay pure" may be said of two functions.
	elsewhere := len(m.Anchors) > 0 && len(twin.Anchors) > 0 && !slices.ContainsFunc(m.Anchors, twin.hasAnchor)
	return (twin.Global || !m.Global) && !elsewhere && (!retired || m.Source != Person)
}

// strengthen notes that a person has said m again.
func (m *Memory) strengthen(again Memory) {
	m.Repeats++
	m.LastUsed = again.Time
	m.Confidence = max(again.Confidence, min(0.99, m.Confidence+(1-m.Confidence)/2), m.Confidence)
	m.Author = cmp.Or(m.Author, again.Author)
	if m.Kind == Note {
		m.Kind = again.Kind
	}
	if m.Status == Proposed || again.Priority == Highest {
		m.Status, m.Priority = Active, again.Priority
	}
	for _, anchor := range again.Anchors {
		if !m.Global && !m.hasAnchor(anchor) {
			m.Anchors = append(m.Anchors, anchor)
		}
	}
}

// retire supersedes what m replaces, as far as m's status allows.
func (b *Bank) retire(writer Writer, m Memory) ([]Memory, error) {
	older, err := b.load(writer, m.Replaces...)
	if err != nil {
		return nil, err
	}
	older = slices.DeleteFunc(older, func(old Memory) bool {
		mayReplace := m.Status == Active && old.Status == Active || old.Status == Proposed && (m.Status == Active || old.Source == Agent)
		return !mayReplace
	})
	for i := range older {
		older[i].Status, older[i].ReplacedBy = Superseded, m.ID
		older[i].RetiredByFile = m.File != "" && older[i].File != ""
	}
	return older, b.save(writer, older...)
}

// alike returns the memories of some classes that are most like text.
func (b *Bank) alike(text string, mask uint8) []string {
	return hitIDs(b.index.Search(search.Query{Text: text, Mask: mask, Limit: 12, Now: b.now(), Alone: true}))
}

func appendNew[T cmp.Ordered](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
