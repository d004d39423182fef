package treesitter

import (
	"slices"
	"strings"
)

// Lexis is what [Grammar.Extract] must know of a language to find its brackets.
type Lexis struct {
	LineComment   string
	BlockComments bool     // between /* and */
	LongStrings   []string // the quotes of strings that can span lines
	Regexps       bool     // between slashes
	Offside       bool     // blocks are made by indentation
	// Separate reports whether the grammar does better with a semicolon between
	// some code and the byte that starts the next line.
	Separate func(before string, next byte) bool
}

// A bracket is one that is still open.
type bracket struct {
	closer byte
	indent int // of the statement that it belongs to
}

// A mender closes brackets where the indentation says they were meant to end.
type mender struct {
	Lexis
	text    []byte
	source  string
	surplus [256]int // how many more of each closer are needed than there are

	open       []bracket
	indent     int // the least of any line in the current statement
	lineIndent int
	codeEnd    int // the end of the last token
	insertions []insertion
}

type insertion struct {
	at   int
	text string
}

// mend balances a text's brackets and quotes, and returns the offsets in the
// result of the bytes that it inserted. A closer that opens nothing becomes a space.
func (l Lexis) mend(text string) (mended string, inserted []uint32, unbalanced bool) {
	// The first pass only counts, so that odd indentation in balanced code is left alone.
	counter := &mender{Lexis: l, source: text}
	counter.scan(func(_ int, c byte) {
		if closer := closerOf(c); closer != 0 {
			counter.surplus[closer]++
		} else if isCloser(c) {
			counter.surplus[c]--
		}
	})
	m := &mender{Lexis: l, source: text, text: []byte(text), surplus: counter.surplus}
	m.scan(m.token)
	for len(m.open) > 0 {
		m.closeInnermost()
	}
	slices.SortStableFunc(m.insertions, func(a, b insertion) int { return a.at - b.at })

	var result []byte
	from := 0
	for _, in := range m.insertions {
		result, from = append(result, m.text[from:in.at]...), in.at
		for i := range len(in.text) {
			inserted = append(inserted, uint32(len(result)))
			result = append(result, in.text[i])
		}
	}
	return string(append(result, m.text[from:]...)), inserted, counter.surplus != [256]int{} || len(counter.insertions) > 0
}

func closerOf(c byte) byte {
	switch c {
	case '(':
		return ')'
	case '[':
		return ']'
	case '{':
		return '}'
	}
	return 0
}

func isCloser(c byte) bool { return c == ')' || c == ']' || c == '}' }

// scan visits each byte of code, and the first of each string.
func (m *mender) scan(visit func(at int, c byte)) {
	for i := 0; i < len(m.source); {
		rest := m.source[i:]
		switch c := rest[0]; {
		case c <= ' ':
			i++
		case strings.HasPrefix(rest, m.LineComment):
			i += lineLength(rest)
		case m.BlockComments && strings.HasPrefix(rest, "/*"):
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				i += end + 4
			} else {
				i += lineLength(rest)
				m.insertions = append(m.insertions, insertion{i, "*/"})
			}
		default:
			visit(i, c)
			i += m.tokenLength(i)
			m.codeEnd = i
		}
	}
}

func lineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

func (m *mender) tokenLength(at int) int {
	rest := m.source[at:]
	quote, long := rest[:1], false
	for _, q := range m.LongStrings {
		if strings.HasPrefix(rest, q) {
			quote, long = q, true
		}
	}
	regexp := m.Regexps && quote == "/" && m.codeEnd > 0 && strings.IndexByte("(,=:[!&|?", m.source[m.codeEnd-1]) >= 0
	if !long && !regexp && quote != `"` && quote != "'" {
		return 1
	}
	for i := len(quote); i < len(rest) && (long || rest[i] != '\n'); i++ {
		if rest[i] == '\\' {
			i++
		} else if strings.HasPrefix(rest[i:], quote) {
			return i + len(quote)
		}
	}
	// An apostrophe after a letter is prose, as in JSX.
	if regexp || quote == "'" && at > 0 && m.source[at-1]|0x20-'a' < 26 {
		return 1
	}
	m.insertions = append(m.insertions, insertion{at + lineLength(rest), quote})
	return lineLength(rest)
}

func (m *mender) token(at int, c byte) {
	if gap := m.source[m.codeEnd:at]; m.codeEnd == 0 || strings.Contains(gap, "\n") {
		m.startLine(at, c)
	}
	switch {
	case closerOf(c) != 0:
		m.open = append(m.open, bracket{closerOf(c), min(m.indent, m.lineIndent)})
		m.indent = unindented
	case isCloser(c):
		m.close(at, c)
	case c == ';' || c == ',':
		m.indent = unindented
	}
}

// unindented is the indentation of a statement that has not reached the start of a line.
const unindented = 1 << 30

func (m *mender) startLine(at int, c byte) {
	m.lineIndent = at - (strings.LastIndexByte(m.source[:at], '\n') + 1)
	for len(m.open) > 0 {
		top := m.open[len(m.open)-1]
		rest := m.source[at:]
		level := c == top.closer || c == '{' || strings.HasPrefix(rest, "case ") || strings.HasPrefix(rest, "default:")
		if m.lineIndent > top.indent || m.lineIndent == top.indent && level || m.surplus[top.closer] <= 0 {
			break
		}
		m.closeInnermost()
	}
	if m.Separate != nil && m.Separate(m.source[:m.codeEnd], c) {
		m.insertions = append(m.insertions, insertion{m.codeEnd, ";"})
	}
	if m.indent = min(m.indent, m.lineIndent); m.Offside && len(m.open) == 0 {
		m.indent = m.lineIndent
	}
}

func (m *mender) closeInnermost() {
	top := m.pop()
	m.surplus[top.closer]--
	m.insertions = append(m.insertions, insertion{m.codeEnd, string(top.closer)})
}

func (m *mender) pop() bracket {
	top := m.open[len(m.open)-1]
	m.open, m.indent = m.open[:len(m.open)-1], top.indent
	if top.closer == '}' {
		m.indent = unindented
	}
	return top
}

func (m *mender) close(at int, c byte) {
	for len(m.open) > 0 && m.open[len(m.open)-1].closer != c && m.surplus[m.open[len(m.open)-1].closer] > 0 {
		m.closeInnermost()
	}
	matches := len(m.open) > 0 && m.open[len(m.open)-1].closer == c
	startsLine := strings.Contains(m.source[m.codeEnd:at], "\n")
	if m.surplus[c] < 0 && (!matches || startsLine && m.lineIndent > m.open[len(m.open)-1].indent) {
		m.surplus[c]++
		m.text[at] = ' '
	} else if matches {
		m.pop()
	}
}
