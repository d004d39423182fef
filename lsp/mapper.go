package lsp

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
)

// A mapper is a text in which LSP's positions, counted in UTF-16 units, convert
// to and from byte offsets. Lines end at LF, CRLF or CR.
type mapper string

// offset takes a position past the end of its line, or of the text, to mean that end.
func (m mapper) offset(p protocol.Position) int {
	start := 0
	for range p.Line {
		if _, start = m.lineEnd(start); start == len(m) {
			break
		}
	}
	end, _ := m.lineEnd(start)
	units := int(p.Character)
	for i, r := range m[start:end] {
		if units -= utf16.RuneLen(r); units < 0 {
			return start + i
		}
	}
	return end
}

func (m mapper) position(offset int) protocol.Position {
	offset = min(offset, len(m))
	var p protocol.Position
	start := 0
	for {
		end, next := m.lineEnd(start)
		if offset < next || end == next {
			for _, r := range m[start:min(offset, end)] {
				p.Character += uint32(utf16.RuneLen(r))
			}
			return p
		}
		p.Line, start = p.Line+1, next
	}
}

// offsets returns a range's ends in order.
func (m mapper) offsets(r protocol.Range) (start, end int) {
	start, end = m.offset(r.Start), m.offset(r.End)
	return min(start, end), max(start, end)
}

func (m mapper) rangeOf(start, end int) protocol.Range {
	return protocol.Range{Start: m.position(start), End: m.position(end)}
}

func (m mapper) replace(r protocol.Range, text string) mapper {
	start, end := m.offsets(r)
	return m[:start] + mapper(text) + m[end:]
}

// line returns the number of the line at a position as the engine counts: from 1, by LF alone.
func (m mapper) line(p protocol.Position) int {
	return strings.Count(string(m[:m.offset(p)]), "\n") + 1
}

// lineEnd returns where the line that begins at start ends, and where the next begins.
func (m mapper) lineEnd(start int) (end, next int) {
	i := strings.IndexAny(string(m[start:]), "\r\n")
	switch end = start + i; {
	case i < 0:
		return len(m), len(m)
	case strings.HasPrefix(string(m[end:]), "\r\n"):
		return end, end + 2
	default:
		return end, end + 1
	}
}
