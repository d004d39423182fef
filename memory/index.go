package memory

import (
	"context"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// snapshotKey holds the index of a project's own memories, so that a new
// process need not read them all. It lives in the store so that erasing a
// memory and its terms is one transaction.
const snapshotKey = "index"

// The classes of the index.
const (
	classActive uint8 = 1 << iota
	classProposed
	classRetired
)

// refresh brings the index up to date with the store and the shared files.
func (b *Bank) refresh(reader Reader) (err error) {
	defer func() {
		if err != nil {
			b.index = nil
		}
	}()
	if b.index == nil {
		values, err := reader.Values(b.project, snapshotKey)
		if err != nil {
			return err
		}
		index, revision := search.Decode(values[snapshotKey])
		b.index, b.seen, b.unsaved = index, map[string]int64{b.project: revision}, 0
		b.globals, b.shared = map[string]bool{}, sharedFolder{}
	}
	overlaid := b.shared.scan(b.options.Root, b.options.Warn)
	for _, scope := range []string{b.project, b.personal} {
		changes, err := reader.Changes(scope, b.seen[scope])
		if err != nil {
			return err
		}
		if changes.Revision < b.seen[scope] { // The store was restored from a backup.
			b.index, b.seen, b.globals, b.shared = search.New(), map[string]int64{}, map[string]bool{}, sharedFolder{}
			return b.refresh(reader)
		}
		b.seen[scope] = changes.Revision
		apply(b.index, changes)
		for _, m := range changes.Put {
			if m.Global {
				b.globals[m.ID] = true
			} else if b.unsaved++; m.File != "" || m.MissingFile != "" {
				overlaid = append(overlaid, m.ID)
			}
		}
	}
	slices.Sort(overlaid)
	overlaid = slices.Compact(overlaid)
	memories, err := b.load(reader, overlaid...)
	for _, id := range overlaid {
		if !holds(memories, id) {
			b.index.Remove(id)
		}
	}
	b.index.Put(documents(memories)...)
	return err
}

// apply leaves out the notes kept on other people's shared decisions, which count only while their files exist.
func apply(index *search.Index, changes Changes) {
	for _, id := range changes.Erased {
		index.Remove(id)
	}
	index.Put(documents(slices.DeleteFunc(slices.Clone(changes.Put), func(m Memory) bool { return m.Source == Repository }))...)
}

func documents(memories []Memory) []search.Doc {
	docs := make([]search.Doc, len(memories))
	parallel.For(len(memories), func(i int) { docs[i] = memories[i].document() })
	return docs
}

func (m Memory) document() search.Doc {
	doc := search.Doc{ID: m.ID, Text: m.searchText(), Author: m.Author}
	if m.isTurn() {
		doc.Session = m.Session
	}
	doc.Facts = search.Facts{Time: m.Time.Unix(), Gist: gistOf(m.Text), Standing: m.standing(), Class: m.class()}
	for _, anchor := range m.Anchors {
		doc.Keys = append(doc.Keys, anchor.key(), anchor.watchKey(), anchoredKey)
		doc.Names = append(doc.Names, anchor.Name())
		if anchor.Symbol != "" {
			doc.Keys = append(doc.Keys, withinKey(anchor.Path))
		}
	}
	if m.Kind == Rule {
		doc.Keys = append(doc.Keys, ruleKey)
	}
	if m.NeedsReview() {
		doc.Keys = append(doc.Keys, reviewKey)
	}
	return doc
}

const (
	ruleKey     = "%rule"
	anchoredKey = "%anchored"
	reviewKey   = "%review"
)

func gistOf(text string) uint64 { return search.Hash(speech.Gist(text)) }

func (m Memory) searchText() string {
	if m.Reason == "" || m.Reason == speech.Reason(m.Text) {
		return m.Text
	}
	return m.Text + "\n" + m.Reason
}

func (m Memory) lastActive() int64 { return max(m.Time.Unix(), m.LastUsed.Unix()) }

func (m Memory) class() uint8 {
	switch m.Status {
	case Active:
		return classActive
	case Proposed:
		return classProposed
	}
	return classRetired
}

// standing scales a memory's scores in every search.
func (m Memory) standing() float32 {
	standing := 1 + 0.03*float32(min(m.Repeats, 3))
	switch m.Kind {
	case Topic:
		standing *= 0.85
	case Change:
		standing *= 0.7
	}
	if m.NeedsReview() {
		standing *= 0.6
	}
	if m.Status != Active {
		standing *= 0.8
	}
	return standing
}

// snapshotIsBehind weighs what catching up costs each new process against writing the whole index again.
func (b *Bank) snapshotIsBehind() bool { return b.unsaved >= 64+b.index.Len()/2000 }

func (b *Bank) saveSnapshot(ctx context.Context) {
	b.mu.Lock()
	b.unsaved = 0
	var current []byte
	if b.index != nil && len(b.globals) == 0 && len(b.shared.files) == 0 && b.unsavedMoves == nil {
		current = b.index.Encode(b.seen[b.project])
	}
	revision := b.seen[b.project]
	b.mu.Unlock()
	// A snapshot only saves time, so a busy or read-only store may go without.
	_ = b.store.TryUpdate(ctx, func(writer Writer) error {
		changes, err := writer.Changes(b.project, revision)
		if err == nil && current != nil && len(changes.Erased) == 0 {
			return writer.SetValue(b.project, snapshotKey, current)
		}
		return b.writeSnapshot(writer)
	})
}

// writeSnapshot starts from the last snapshot, since b.index holds global and shared memories too.
func (b *Bank) writeSnapshot(writer Writer) error {
	values, err := writer.Values(b.project, snapshotKey)
	if err != nil {
		return err
	}
	index, revision := search.Decode(values[snapshotKey])
	changes, err := writer.Changes(b.project, revision)
	if err != nil {
		return err
	}
	apply(index, changes)
	return writer.SetValue(b.project, snapshotKey, index.Encode(changes.Revision))
}

// isTurn reports whether m is a piece of a conversation, which the pieces around it help
// to find. A rule or a decision stands by itself, whatever else its session was about.
func (m Memory) isTurn() bool { return m.Kind == Note && m.Session != "" }
