package memory

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlines"
)

// maxLineBytes leaves room for a memory of the largest size, escaped.
const maxLineBytes = 1 << 20

// ReadLines reads one JSON object a line, as [Bank.Export] writes them. Only "text" is needed.
func ReadLines(input io.Reader) ([]Memory, error) {
	var memories []Memory
	err := jsonlines.Each(input, maxLineBytes, func(number int, line []byte) error {
		m, err := parseLine(line)
		if err != nil {
			return invalid("line %d: %v", number, err)
		}
		memories = append(memories, m)
		return nil
	})
	if _, tooLong := errors.AsType[*jsonlines.TooLongError](err); tooLong {
		err = invalid("%v", err)
	}
	if err != nil {
		return nil, err
	}
	return memories, nil
}

func parseLine(line []byte) (m Memory, err error) {
	if !utf8.Valid(line) {
		return m, errors.New("it is not UTF-8; save the file in that encoding")
	}
	if line[0] == '[' {
		return m, errors.New("it starts a JSON array; give one object a line, as `jq -c '.[]'` prints them")
	}
	var row struct {
		Memory
		ID      label  `json:"id"`
		Ref     label  `json:"ref"`
		Session label  `json:"session"`
		Time    string `json:"time"`
	}
	if err := json.Unmarshal(line, &row); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return m, fmt.Errorf("%q cannot be a %s", bareName(wrong.Field), wrong.Value)
		}
		return m, fmt.Errorf(`it is not an object like {"text": "..."} (%w)`, err)
	}
	m = row.Memory
	m.ID, m.Ref, m.Session = string(row.ID), string(row.Ref), string(row.Session)
	if strings.TrimSpace(m.Text) == "" {
		return m, errors.New(`it has no "text"`)
	}
	if row.Time != "" {
		m.Time, err = parseTime(row.Time)
	}
	return m, err
}

// label is a string that other programs may write as a number.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*l = label(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

// parseTime takes a time without an offset for UTC.
func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if parsed, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read the time %q; write it like 2026-03-14 or 2026-03-14T09:30:00Z", text)
}

// parseDate takes a bare date for its noon, which is the same day in nearly every time zone.
func parseDate(text string) (time.Time, error) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date.Add(12 * time.Hour), nil
	}
	return parseTime(text)
}

// Export writes every memory, oldest first, as one JSON object a line.
func (b *Bank) Export(ctx context.Context, output io.Writer) error {
	memories, err := b.List(ctx)
	if err != nil {
		return err
	}
	slices.Reverse(memories)
	buffered := bufio.NewWriter(output)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for _, m := range memories {
		if err := encoder.Encode(m); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
