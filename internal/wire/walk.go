package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// walker passes over a JSON text once, and copies none of its long strings.
// It keeps the first error, after which every value reads as empty.
type walker struct {
	text    []byte
	decoder *jsontext.Decoder
	err     error
}

func newWalker(text []byte) walker {
	// What is inside a prompt is for the provider to judge.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return walker{text: text, decoder: decoder}
}

func (w *walker) peek() jsontext.Kind {
	if w.err != nil {
		return 0
	}
	return w.decoder.PeekKind()
}

func (w *walker) offset() int { return int(w.decoder.InputOffset()) }

// raw returns the next value as it is written.
func (w *walker) raw() []byte {
	if w.err != nil {
		return nil
	}
	value, err := w.decoder.ReadValue()
	w.err = err
	return w.text[w.offset()-len(value) : w.offset()]
}

// name returns the next value if it is a string, and otherwise skips it.
func (w *walker) name() string { return unquote(w.raw()) }

func unquote(raw []byte) string {
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // It replaces what is not Unicode.
	return string(text)
}

// members calls visit, which must read one value, for each member of an object. It skips any other value.
func (w *walker) members(visit func(key string)) {
	w.each('{', '}', func() { visit(w.name()) })
}

// items is members for an array.
func (w *walker) items(visit func()) { w.each('[', ']', visit) }

func (w *walker) each(opener, closer jsontext.Kind, visit func()) {
	if w.peek() != opener {
		w.raw()
		return
	}
	_, w.err = w.decoder.ReadToken()
	for w.err == nil && w.peek() != closer {
		visit()
	}
	if w.err == nil {
		_, w.err = w.decoder.ReadToken()
	}
}
