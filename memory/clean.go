package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// clean is the gate of every write path: it checks the fields, and removes secrets and control characters.
func (m *Memory) clean() error {
	if len(m.Text) > MaxTextBytes {
		return invalid("a memory holds at most %d KiB, and this text has %d; keep the fact and leave out the rest", MaxTextBytes>>10, len(m.Text)>>10)
	}
	if !utf8.ValidString(m.Text) {
		return invalid("the text is not UTF-8")
	}
	if !slices.Contains([]Kind{"", Rule, Decision, Topic, Change, Note}, m.Kind) {
		return invalid("unknown kind %q; use rule, decision, topic, change or note", m.Kind)
	}
	if m.Text, m.Reason = cleanText(m.Text), cleanText(speech.Clip(m.Reason, MaxTextBytes)); m.Text == "" {
		return invalid("there is no text to remember")
	}
	for i, alternative := range m.Alternatives {
		m.Alternatives[i] = cleanText(alternative)
	}
	const maxLabelBytes = 1 << 10
	if max(len(m.Ref), len(m.Session), len(m.Author)) > maxLabelBytes {
		return invalid("a ref, session or author holds at most %d bytes", maxLabelBytes)
	}
	m.Author = cleanText(m.Author)
	return nil
}

var colorCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })

func cleanText(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colorCodes().ReplaceAllString(text, "")
	}
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
	return secrets.Redact(strings.TrimSpace(text))
}
