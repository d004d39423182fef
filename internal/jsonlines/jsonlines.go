// Package jsonlines splits text that has one JSON value a line, as people's programs save it.
package jsonlines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TooLongError reports a line above the limit.
type TooLongError struct{ number, limit int }

func (e *TooLongError) Error() string {
	return fmt.Sprintf("line %d is longer than the limit of %d MiB; give one JSON object a line", e.number, e.limit>>20)
}

// Each visits the lines that are not blank, as soon as each has arrived, until
// visit fails. A line is valid only during the call, and has at most limit bytes.
func Each(input io.Reader, limit int, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, limit)
	number := 1
	for ; lines.Scan(); number++ {
		if line := Trim(lines.Bytes()); len(line) > 0 {
			if err := visit(number, line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return &TooLongError{number, limit}
	}
	return lines.Err()
}

// Trim removes the space around a line, and the byte order mark that joining two files leaves.
func Trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }
