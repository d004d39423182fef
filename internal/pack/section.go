package pack

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// A section is a heading over entries. The heading is paid for with the first entry.
type section struct {
	heading string
	fenced  bool
	entries []entry
}

type entry struct {
	group string // a line that is printed before each run of entries that share it
	text  string
	items []Item
}

// fenceCost covers two fences of any likely length, and the blank line after them.
const fenceCost = 7

func (s *section) open(heading string, fenced bool) { s.heading, s.fenced = heading+"\n", fenced }

func (s *section) add(r *room, text string, items ...Item) bool {
	return s.addEntry(r, entry{text: text, items: items})
}

func (s *section) addEntry(r *room, e entry) bool {
	tokens := tokenest.Of(e.text)
	cost := tokens
	if len(s.entries) == 0 {
		if cost += tokenest.Of(s.heading) + 1; s.fenced {
			cost += fenceCost
		}
	}
	if len(s.entries) == 0 || s.entries[len(s.entries)-1].group != e.group {
		cost += tokenest.Of(e.group)
	}
	if !r.take(cost) {
		return false
	}
	for i := range e.items {
		e.items[i].Tokens = tokens / len(e.items)
	}
	s.entries = append(s.entries, e)
	return true
}

func (s *section) remove(unwanted func(entry) bool) {
	s.entries = slices.DeleteFunc(s.entries, unwanted)
}

func (s *section) print(out *strings.Builder) (items []Item) {
	if len(s.entries) == 0 {
		return nil
	}
	var body strings.Builder
	for i, e := range s.entries {
		if i == 0 || e.group != s.entries[i-1].group {
			body.WriteString(e.group)
		}
		body.WriteString(e.text)
		items = append(items, e.items...)
	}
	out.WriteString(s.heading)
	if s.fenced {
		writeFenced(out, "", body.String())
	} else {
		out.WriteString(body.String())
	}
	out.WriteString("\n")
	return items
}

// writeFenced writes whole lines between fences that nothing in them can close.
func writeFenced(out *strings.Builder, language, lines string) {
	longest, run := 2, 0
	for i := range len(lines) {
		if run++; lines[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	out.WriteString(fence + language + "\n")
	out.WriteString(lines)
	out.WriteString(fence + "\n")
}

// oneLine keeps a name or a path from starting a line of its own.
func oneLine(text string) string { return termtext.Line(text) }

// blockQuote marks every line of a text as quoted.
func blockQuote(text string) string {
	text = strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(strings.TrimSpace(text))
	return "> " + strings.ToValidUTF8(text, "\uFFFD") + "\n"
}
