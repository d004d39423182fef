package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// printMemories reports whether there were any. Each takes one line that starts
// with its ID, which is how memory knows its own words when they are pasted back.
func printMemories(p *printer, heading string, memories ...memory.Memory) bool {
	if len(memories) > 0 && heading != "" {
		p.Printf("%s\n", heading)
	}
	for _, m := range memories {
		p.Styled(cyan, "%s", m.ID)
		p.Styled(dim, "  %-8s  %s  ", m.Kind, m.Time.Local().Format(time.DateOnly))
		if flags := memoryFlags(m); len(flags) > 0 {
			p.Styled(yellow, "[%s] ", termtext.Line(strings.Join(flags, "; ")))
		}
		p.Printf("%s", strings.Join(strings.Fields(m.Text), " "))
		var about []string
		for _, anchor := range m.Anchors {
			name := anchor.Name()
			if slices.ContainsFunc(m.Anchors, func(other memory.Anchor) bool { return other.Name() == name && other.Path != anchor.Path }) {
				name = anchor.String()
			}
			about = append(about, name)
		}
		if len(about) > 0 {
			p.Styled(dim, "  (about %s)", termtext.Line(strings.Join(about, ", ")))
		}
		p.Printf("\n")
	}
	return len(memories) > 0
}

func memoryFlags(m memory.Memory) (flags []string) {
	if m.Status != memory.Active {
		flags = append(flags, string(m.Status))
	}
	if m.Global {
		flags = append(flags, "global")
	}
	if m.File != "" {
		flags = append(flags, "shared")
	}
	return append(flags, m.Doubts()...)
}

func renderRevision(heading string) func(*printer, *engine.MemoryResult) {
	return func(p *printer, r *engine.MemoryResult) {
		printMemories(p, heading, r.Memory)
		printMemories(p, "It supersedes:", r.Superseded...)
		printMemories(p, "No longer superseded:", r.Restored...)
	}
}

func renderMemory(p *printer, r *engine.MemoryResult) {
	m := r.Memory
	row := func(label string, values ...string) {
		if value := strings.Join(values, ", "); value != "" {
			p.Styled(dim, "%-13s", label)
			p.Printf("%s\n", termtext.Line(value))
		}
	}
	p.Printf("%s\n\n", m.Text)
	row("id", m.ID)
	row("kind", string(m.Kind))
	row("status", append([]string{string(m.Status)}, m.Doubts()...)...)
	row("reason", m.Reason)
	row("instead of", m.Alternatives...)
	for _, anchor := range m.Anchors {
		if anchor.Was != "" {
			row("about", anchor.String(), "formerly "+anchor.Was)
		} else {
			row("about", anchor.String())
		}
	}
	row("replaces", m.Replaces...)
	row("replaced by", m.ReplacedBy)
	row("priority", string(m.Priority))
	row("confidence", fmt.Sprintf("%.2f", m.Confidence))
	if m.Repeats > 0 {
		row("said", fmt.Sprintf("%d times", m.Repeats+1))
	}
	row("time", m.Time.Local().Format(time.DateTime))
	if !m.LastUsed.IsZero() {
		row("last used", m.LastUsed.Local().Format(time.DateTime))
	}
	row("source", string(m.Source))
	row("author", m.Author)
	row("session", m.Session)
	row("ref", m.Ref)
	row("file", m.File)
	if m.MissingFile != "" {
		row("holds for", "you alone", "as "+m.MissingFile+" is not here")
	}
	if m.Global {
		row("holds in", "all your projects")
	}
}
