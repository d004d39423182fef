package agentlog

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// scanner walks one JSON value, decoding only what it is asked for. Logs are
// mostly long strings that nobody needs, and it skips those at memory speed.
// It checks structure, not the inside of strings. A value of an unexpected
// type reads as empty; only broken syntax or a nonsensical count sets bad.
type scanner struct {
	data []byte
	at   int
	bad  bool
}

func (s *scanner) fail() {
	s.bad, s.at = true, len(s.data)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' {
			return c
		}
	}
	return 0
}

// done reports whether the input was one whole value.
func (s *scanner) done() bool { return !s.bad && s.peek() == 0 }

// members steps through an object or an array. A value that is not read is skipped.
type members struct {
	s       *scanner
	closer  byte // 0 once there is nothing more
	valueAt int  // 0 before the first member
	key     []byte
}

func (s *scanner) object() members { return s.open('{', '}') }
func (s *scanner) array() members  { return s.open('[', ']') }

func (s *scanner) open(opener, closer byte) members {
	if s.peek() != opener {
		s.skip()
		return members{}
	}
	s.at++
	return members{s: s, closer: closer}
}

func (m *members) next() bool {
	if m.closer == 0 {
		return false
	}
	s := m.s
	if s.at == m.valueAt {
		s.skip()
	}
	if m.closer == '}' && m.nextCompact() {
		return true
	}
	switch c := s.peek(); {
	case c == m.closer:
		s.at++
		return false
	case m.valueAt > 0 && c == ',':
		s.at++
	case m.valueAt > 0:
		s.fail()
		return false
	}
	if m.closer == '}' {
		if s.peek() != '"' {
			s.fail()
			return false
		}
		m.key = s.rawString()
		if s.peek() != ':' {
			s.fail()
			return false
		}
		s.at++
	}
	s.peek()
	m.valueAt = s.at
	return true
}

// nextCompact takes a key as programs write it: short, plain and with no space around it.
func (m *members) nextCompact() bool {
	const window = 40
	s := m.s
	if len(s.data)-s.at < window {
		return false
	}
	text, start := (*[window]byte)(s.data[s.at:]), 1
	if m.valueAt > 0 {
		if start = 2; text[0] != ',' {
			return false
		}
	}
	end := start + indexQuoteNear((*[nearBytes]byte)(text[start:]))
	if text[start-1] != '"' || end < start || text[end-1] == '\\' || text[end+1] != ':' || text[end+2] <= ' ' {
		return false
	}
	s.at += end + 2
	m.key, m.valueAt = text[start:end], s.at
	return true
}

// rawString returns a string as it is written, escapes and all.
func (s *scanner) rawString() []byte {
	if s.peek() != '"' {
		s.skip()
		return nil
	}
	data, start := s.data, s.at+1
	for at, quote := start, bytes.IndexByte(data[start:], '"'); quote >= 0; quote = bytes.IndexByte(data[at:], '"') {
		at += quote
		before := at - 1
		for data[before] == '\\' {
			before--
		}
		if (at-before)&1 == 1 {
			s.at = at + 1
			return data[start:at]
		}
		at++
	}
	s.fail()
	return nil
}

// nearBytes are tried a word at a time: a key ends before a vector search would pay off.
const nearBytes = 32

func indexQuoteNear(data *[nearBytes]byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for at := 0; at < nearBytes; at += 8 {
		word := binary.LittleEndian.Uint64(data[at:]) ^ ones*'"'
		if zeros := (word - ones) &^ word & highs; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return -1
}

// raw returns the next value as it is written.
func (s *scanner) raw() []byte {
	s.peek()
	start := s.at
	s.skip()
	return s.data[start:s.at]
}

func (s *scanner) isTrue() bool { return string(s.raw()) == "true" }

// count reads a number of tokens; null is zero.
func (s *scanner) count() int64 {
	n := s.integer()
	if n > meter.MaxTokens {
		s.fail()
		return 0
	}
	return n
}

// integer reads a whole number that is not negative; null is zero.
func (s *scanner) integer() int64 {
	const maxDigits = 18
	s.peek()
	var n int64
	start, at := s.at, s.at
	for ; at < len(s.data) && s.data[at]-'0' <= 9 && at-start < maxDigits; at++ {
		n = n*10 + int64(s.data[at]-'0')
	}
	if s.at = at; at == start || at == len(s.data) || !endsScalar(s.data[at]) {
		if rest := string(s.raw()); (at == start && rest != "null") || (at > start && rest != ".0") {
			s.fail()
			return 0
		}
	}
	return n
}

// skip passes one value. It keeps no stack, so nesting costs nothing.
func (s *scanner) skip() {
	switch s.peek() {
	case '"':
		s.rawString()
	case '{', '[':
		for depth := 0; s.at < len(s.data); {
			switch s.data[s.at] {
			case '"':
				s.rawString()
				continue
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			}
			if s.at++; depth == 0 {
				return
			}
		}
		s.fail()
	default:
		start := s.at
		for s.at < len(s.data) && !endsScalar(s.data[s.at]) {
			s.at++
		}
		if s.at == start {
			s.fail()
		}
	}
}

func endsScalar(c byte) bool { return c == ',' || c == '}' || c == ']' || c <= '"' }

// maxLabel keeps a damaged log from putting megabytes into the ledger.
const maxLabel = 4096

// label decodes a raw string that names something, such as a model or a folder.
// It returns previous if that is the same, which spares an allocation on most lines.
func label(raw []byte, previous string) string {
	if string(raw) == previous {
		return previous
	}
	if len(raw) > maxLabel {
		return ""
	}
	var text string
	if bytes.IndexByte(raw, '\\') < 0 || json.Unmarshal([]byte(`"`+string(raw)+`"`), &text) != nil {
		return string(raw)
	}
	return text
}

// update sets a label unless raw is empty.
func update(field *string, raw []byte) {
	if len(raw) > 0 {
		*field = label(raw, *field)
	}
}
