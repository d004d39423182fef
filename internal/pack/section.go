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
	fence   fence
	entries []entry
}

type entry struct {
	group string // a line that is printed before each run of entries that share it
	text  string
	items []Item
}

func (s *section) open(heading string, fenced bool) { s.heading, s.fenced = heading+"\n", fenced }

func (s *section) add(r *room, text string, items ...Item) bool {
	return s.addEntry(r, entry{text: text, items: items})
}

func (s *section) addEntry(r *room, e entry) bool {
	tokens := tokenest.Of(e.text)
	cost := tokens
	if len(s.entries) == 0 {
		cost += tokenest.Of(s.heading) + 1
	}
	wider := s.fence
	if s.fenced {
		wider = s.fence.around(e.group + e.text)
		cost += wider.cost() - s.fence.cost()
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
	s.entries, s.fence = append(s.entries, e), wider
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

// A fence is a number of backticks, or zero before there is anything to enclose.
type fence int

// around returns a fence at least as long, which nothing in a text can close.
func (f fence) around(text string) fence {
	for f = max(f, 3); strings.Contains(text, f.String()); {
		run := text[strings.Index(text, f.String()):]
		text = strings.TrimLeft(run, "`")
		f = fence(len(run) - len(text) + 1)
	}
	return f
}

func (f fence) String() string { return strings.Repeat("`", int(f)) }

// cost covers the opening with its language, the closing, and the blank line after it.
func (f fence) cost() int {
	if f == 0 {
		return 0
	}
	return 2*tokenest.Of(f.String()+"\n") + 3
}

func writeFenced(out *strings.Builder, language string, lines ...string) {
	var ticks fence
	for _, text := range lines {
		ticks = ticks.around(text)
	}
	out.WriteString(ticks.String() + language + "\n")
	for _, text := range lines {
		out.WriteString(text)
	}
	out.WriteString(ticks.String() + "\n")
}

// oneLine keeps a name or a path from starting a line of its own.
func oneLine(text string) string { return termtext.Line(text) }

// blockQuote marks every line of a text as quoted.
func blockQuote(text string) string {
	text = strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(strings.TrimSpace(text))
	return "> " + strings.ToValidUTF8(text, "\uFFFD") + "\n"
}
