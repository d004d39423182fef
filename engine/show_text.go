package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// fit drops leading doc comments, then the names of users, and then lines from
// the end, until the text fits. It names the members whose lines it drops.
func (r *ShowResult) fit(budget int) error {
	if tokenest.Exact(r.String()) <= budget {
		return nil
	}
	whole, lines, total := r.Symbols, make([][]string, len(r.Symbols)), 0
	for i := range whole {
		s := &whole[i]
		lines[i] = slices.Collect(strings.Lines(s.Source))
		s.OmittedAbove = leadingComment(firstOf(lines[i], s.Line-s.StartLine))
		lines[i] = lines[i][s.OmittedAbove:]
		total += len(lines[i])
	}
	return shrinkToFit(budget, total+maxMethods, func(size int) string {
		r.Symbols = nil
		for i, left := 0, size; i < len(whole) && (i == 0 || left > 0); i++ {
			r.Symbols = append(r.Symbols, whole[i].cut(lines[i], left, max(size-total, 0)))
			left -= len(lines[i])
		}
		r.Omitted = len(whole) - len(r.Symbols)
		return r.String()
	})
}

// leadingComment counts the lines of comment among those above a symbol's name, where decorators stand too.
func leadingComment(above []string) int {
	for i, line := range above {
		if line = strings.TrimSpace(line); line != "" && !strings.ContainsRune("/*#", rune(line[0])) {
			return i
		}
	}
	return len(above)
}

// cut keeps so many of the lines, and so many names of each relation.
func (s ShownSymbol) cut(lines []string, size, names int) ShownSymbol {
	kept := firstOf(lines, size)
	s.Source, s.OmittedBelow = strings.Join(kept, ""), len(lines)-len(kept)
	s.Relations = slices.Clone(s.Relations)
	for i := range s.Relations {
		s.Relations[i].Symbols = firstOf(s.Relations[i].Symbols, names)
	}
	unseen := slices.DeleteFunc(slices.Clone(s.members), func(m RelatedSymbol) bool { return m.Line <= s.EndLine-s.OmittedBelow })
	if len(unseen) > 0 {
		s.Relations = slices.Insert(s.Relations, 0, Relation{"members", len(unseen), firstOf(unseen, size)})
	}
	return s
}

func (r *ShowResult) String() string {
	var parts []string
	for _, s := range r.Symbols {
		parts = append(parts, s.text())
	}
	if r.Omitted > 0 {
		parts = append(parts, fmt.Sprintf("[%s left out]\n", plural.Of(r.Omitted, "more overload")))
	}
	return strings.Join(parts, "\n")
}

func (s *ShownSymbol) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s:%d-%d  %s %s", s.Path, s.StartLine, s.EndLine, s.Kind, s.Qualified)
	if s.Garbled {
		text.WriteString(" (not UTF-8, so all but its ASCII is garbled here)")
	}
	if s.Unsaved {
		text.WriteString(" (unsaved)")
	}
	text.WriteString("\n" + omittedLines(s.StartLine, s.OmittedAbove) + s.Source + omittedLines(s.EndLine-s.OmittedBelow+1, s.OmittedBelow))
	if len(s.Relations) > 0 {
		text.WriteString("\n")
	}
	for _, relation := range s.Relations {
		var names []string
		for _, related := range relation.Symbols {
			place := related.Place()
			if related.Path == s.Path {
				place = fmt.Sprint("line ", related.Line)
			}
			names = append(names, fmt.Sprintf("%s (%s%s)", strings.TrimPrefix(related.Qualified, s.Qualified+"."), place, guessMark(related.Guessed)))
		}
		fmt.Fprintf(&text, "%s: %s\n", relation.Name, listed(names, relation.Total))
	}
	return text.String()
}

func omittedLines(first, count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("[lines %d-%d left out]\n", first, first+count-1)
}

func guessMark(guessed bool) string {
	if guessed {
		return ", guessed"
	}
	return ""
}
