// Package jsonlimit refuses JSON that would take far more memory to decode than its size suggests.
package jsonlimit

import (
	"bytes"
	"fmt"
)

const (
	// MaxDepth is how deep arrays and objects may nest.
	MaxDepth = 1000
	// MaxValues bounds a request or a reply. Three bytes, such as "{},", can decode into hundreds.
	MaxValues = 200_000
)

// Check fails if text nests deeper than [MaxDepth], or its arrays and objects
// hold more than maxValues in all. It skips comments, and leaves syntax to the decoder.
func Check(text []byte, maxValues int) error {
	depth, values := 0, 0
	for len(text) > 0 {
		first := text[0]
		text = text[1:]
		switch first {
		case '"':
			text = afterString(text)
		case '/':
			text = afterComment(text)
		case '{', '[':
			depth, values = depth+1, values+1
		case '}', ']':
			depth--
		case ',':
			values++
		}
		if depth > MaxDepth {
			return fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
		}
		if values > maxValues {
			return fmt.Errorf("it holds more than the limit of %d values", maxValues)
		}
	}
	return nil
}

func afterString(text []byte) []byte {
	for {
		inside, rest, _ := bytes.Cut(text, []byte(`"`))
		if backslashes := len(inside) - len(bytes.TrimRight(inside, `\`)); backslashes%2 == 0 {
			return rest
		}
		text = rest
	}
}

func afterComment(text []byte) []byte {
	if rest, ok := bytes.CutPrefix(text, []byte("*")); ok {
		_, text, _ = bytes.Cut(rest, []byte("*/"))
	} else if bytes.HasPrefix(text, []byte("/")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}
