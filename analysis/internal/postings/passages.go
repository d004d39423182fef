package postings

import (
	"math"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A Passage is a run of lines that is searched and quoted as one: a short
// definition, a part of a long one, or what stands between definitions.
// A file's passages follow each other without gaps.
type Passage struct {
	Def         lang.DefID
	First, Last uint32 // lines, counted from 1
	Length      uint16 // in terms
	// How many of its lines are code, are comments, and start a branch or a loop.
	Code, Comments, Branches uint8
	Role                     Role
	_                        [2]byte
}

// Role is the part that a passage plays in its definition.
type Role uint8

// The roles of a passage.
const (
	Body    Role = iota
	Head         // holds the definition's name
	Doc          // a long doc comment, or the notice at the top of a file
	Imports      // and whatever else precedes a file's first definition
)

// Longer runs of lines are cut into passages of at least minLines. A comment
// of docLines or more is a passage apart from the code that it describes.
const (
	maxLines = 24
	minLines = 8
	docLines = 6
)

// A line is what cutting needs to know of one.
type line struct {
	owner  lang.DefID
	indent int16
	kind   lineKind
	inDoc  bool
}

type lineKind uint8

const (
	blank  lineKind = iota
	closer          // ends a block, and belongs with the line before
	comment
	plain
	branch
	alternative // else, and the like: a branch that continues a statement
	importing
)

// cut divides a file into passages.
func cut(text string, facts *lang.Facts) (passages []Passage) {
	lines := readLines(text, facts)
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && continues(lines[start], lines[end]) {
			end++
		}
		for start < end {
			next := start + firstCut(lines[start:end])
			passages = append(passages, newPassage(lines, start, next))
			start = next
		}
	}
	for i := 1; i < len(passages) && passages[i].Def == lang.FileDef; i++ {
		if passages[i-1].Role == Imports {
			passages[i].Role = Imports
		}
	}
	return passages
}

// continues reports whether a line belongs to the run that another starts.
func continues(first, next line) bool {
	return next.kind == blank || next.owner == first.owner && next.inDoc == first.inDoc ||
		next.kind == closer && next.owner < first.owner
}

// firstCut returns how many lines of a run make its first passage. It prefers to
// cut before a line that is little indented and follows a blank one.
func firstCut(run []line) int {
	if len(run) <= maxLines {
		return len(run)
	}
	best, lowest := minLines, math.MaxInt
	for i := minLines; i <= min(maxLines, len(run)-minLines); i++ {
		cost := 2*int(run[i].indent) + max(i-2*minLines, 2*minLines-i)/2
		switch {
		case run[i].kind == blank || run[i].kind == closer:
			cost += 1000
		case run[i].kind == alternative || run[i-1].kind == comment:
			cost += 12
		case run[i-1].kind == blank:
			cost -= 10
		case run[i-1].kind == closer || run[i].kind == comment:
			cost -= 5
		}
		if cost < lowest {
			best, lowest = i, cost
		}
	}
	return best
}

func newPassage(lines []line, start, end int) Passage {
	p := Passage{Def: lines[start].owner, First: uint32(start + 1), Last: uint32(end)}
	for _, l := range lines[start:end] {
		switch {
		case l.kind == blank:
		case l.kind == comment || l.inDoc:
			p.Comments++
		default:
			p.Code++
			if l.kind == branch || l.kind == alternative {
				p.Branches++
			}
			if l.kind == importing && p.Def == lang.FileDef {
				p.Role = Imports
			}
		}
	}
	if lines[start].inDoc {
		p.Role = Doc
	}
	return p
}

func readLines(text string, facts *lang.Facts) []line {
	lines := make([]line, len(facts.Lines))
	for i, start := range facts.Lines {
		lines[i] = classify(text[start:])
	}
	notice := 0
	for notice < len(lines) && (lines[notice].kind == comment || lines[notice].kind == blank) {
		notice++
	}
	markDoc(lines[:notice])
	for id := 1; id < len(facts.Defs); id++ {
		def := &facts.Defs[id]
		span := linesOf(lines, facts, def.Span)
		if !standsAlone(def, len(span)) {
			continue
		}
		for i := range span {
			span[i].owner, span[i].inDoc = lang.DefID(id), false
		}
		markDoc(linesOf(lines, facts, def.Doc))
	}
	return lines
}

func linesOf(lines []line, facts *lang.Facts, span lang.Span) []line {
	if span.End <= span.Start {
		return nil
	}
	return lines[facts.Line(span.Start)-1 : facts.Line(span.End-1)]
}

func markDoc(lines []line) {
	if len(lines) >= docLines {
		for i := range lines {
			lines[i].inDoc = true
		}
	}
}

// standsAlone reports whether a definition gets passages of its own. Fields and
// short declarations are quoted with their neighbours.
func standsAlone(def *lang.Def, lines int) bool {
	switch {
	case def.Is(lang.Hidden) || def.Kind == lang.Field || def.Kind == lang.Alias:
		return false
	case def.Kind.IsData():
		return lines >= 4
	}
	return lines >= 2 || def.Kind == lang.Function || def.Kind == lang.Section
}

// classify looks at the start of a line, in a way that serves all languages well enough.
func classify(text string) (l line) {
	for ; text != "" && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if l.indent = min(l.indent+1, 200); text[0] == '\t' {
			l.indent += 3
		}
	}
	word := 0
	for word < len(text) && 'a' <= text[word] && text[word] <= 'z' {
		word++
	}
	switch text[:word] {
	case "":
		l.kind = kindOfMark(text)
	case "if", "for", "while", "switch", "case", "try", "raise", "throw":
		l.kind = branch
	case "else", "elif", "except", "catch", "finally":
		l.kind = alternative
	case "import", "from", "package", "use", "using":
		l.kind = importing
	case "const", "var":
		if rest, _, _ := strings.Cut(text, "\n"); l.indent == 0 && strings.Contains(rest, "require(") {
			return line{kind: importing}
		}
		fallthrough
	default:
		l.kind = plain
	}
	return l
}

func kindOfMark(text string) lineKind {
	switch {
	case text == "" || text[0] == '\n' || text[0] == '\r':
		return blank
	case strings.HasPrefix(text, "} e") || strings.HasPrefix(text, "} c"):
		return alternative
	case text[0] == '}' || text[0] == ')' || text[0] == ']':
		return closer
	case text[0] == '#' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*"):
		return comment
	case text[0] == '*' && (len(text) == 1 || text[1] <= ' ' || text[1] == '/'):
		return comment
	}
	return plain
}
