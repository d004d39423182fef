// Package text cuts any other file into sections, so that it can be searched
// and quoted: documents at their headings, the rest at blank lines.
package text

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// A section ends at the next natural break once it has minLines, and in any case at maxLines.
const (
	minLines    = 12
	maxLines    = 60
	maxNameSize = 80
)

// Parse returns a file's sections as its definitions.
func Parse(name, text string) *lang.Facts {
	b := lang.NewBuilder(text)
	markdown := textfile.IsMarkdown(name)
	var section lang.Decl
	lines, offset, afterBlank, fenced := 0, uint32(0), false, false
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if markdown && (strings.HasPrefix(content, "```") || strings.HasPrefix(content, "~~~")) {
			fenced = !fenced
		}
		heading := markdown && !fenced && strings.HasPrefix(line, "#")
		paragraph := afterBlank && !markdown && lines >= minLines && line[0] > ' '
		if content != "" {
			if lines > 0 && (heading || paragraph || lines >= maxLines || afterBlank && !fenced && lines >= maxLines*2/3) {
				b.Define(section)
				lines = 0
			}
			end := offset + uint32(len(strings.TrimRight(line, " \t\r\n")))
			if lines == 0 {
				title := titleOf(content)
				section = lang.Decl{Name: title, NameAt: offset + uint32(strings.Index(line, title)), Kind: lang.Section, BodyAt: end}
				section.Span.Start = offset
			}
			section.Span.End = end
			lines++
		}
		afterBlank = content == ""
		offset += uint32(len(line))
	}
	if lines > 0 {
		b.Define(section)
	}
	return b.Finish()
}

func titleOf(line string) string {
	title := strings.Trim(line, "#/*-=;:{[] \t")
	for i := range title {
		if i >= maxNameSize {
			return title[:i]
		}
	}
	return title
}
