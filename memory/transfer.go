package memory

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// Imported counts what an import did.
type Imported struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	// Unchanged were there already, so importing twice is harmless.
	Unchanged int `json:"unchanged"`
}

// Import stores memories on a person's word, all or none. Only Text is needed.
// They are taken as they are: active unless they say otherwise, and none
// supersedes another. One that has the ID of a stored memory replaces it.
func (b *Bank) Import(ctx context.Context, memories []Memory) (Imported, error) {
	memories = slices.Clone(memories)
	faults := make([]error, len(memories))
	parallel.For(len(memories), func(i int) { faults[i] = memories[i].complete() })
	anchorer := b.anchorer(ctx)
	for i := range memories {
		m := &memories[i]
		if faults[i] != nil {
			return Imported{}, fmt.Errorf("memory %d: %w", i+1, faults[i])
		}
		if m.Time.IsZero() {
			m.Time = b.now()
		}
		if len(m.Anchors) == 0 && !m.Global {
			anchorer.anchor(m, nil, nil)
		}
	}
	var imported Imported
	err := b.update(ctx, func(writer Writer) error {
		var present []string
		for _, m := range memories {
			if b.index.Has(m.ID) {
				present = append(present, m.ID)
			}
		}
		stored, err := b.load(writer, present...)
		if err != nil {
			return err
		}
		before := make(map[string]Memory, len(memories))
		for _, m := range stored {
			before[m.ID] = m
		}
		changed := slices.DeleteFunc(memories, func(m Memory) bool {
			old, known := before[m.ID]
			// What a person has retired since stays retired.
			same := known && old.Text == m.Text && (old.Status == m.Status || old.class() == classRetired || m.Status == Proposed)
			switch {
			case same || known && old.Global != m.Global:
				imported.Unchanged++
				return true
			case known:
				imported.Updated++
			default:
				imported.Added++
			}
			before[m.ID] = m
			return false
		})
		return b.save(writer, changed...)
	})
	if err != nil {
		return Imported{}, err
	}
	// Index them now, so that the first search is as quick as the next.
	return imported, b.view(ctx, func(Reader) error { return nil })
}

// complete checks an imported memory, and fills in all that it lacks but the time.
func (m *Memory) complete() error {
	m.Alternatives = slices.Clone(m.Alternatives)
	if err := m.clean(); err != nil {
		return err
	}
	if !slices.Contains([]Status{"", Active, Proposed, Superseded, Rejected}, m.Status) {
		return invalid("unknown status %q; use active, proposed, superseded or rejected", m.Status)
	}
	if year := m.Time.Year(); year > 9999 {
		return invalid("the year %d is out of range", year)
	}
	if !isID(m.ID) {
		m.ID = idOf(search.Hash(m.ID, m.Ref, m.Text, m.Session, m.Author, strconv.FormatInt(m.Time.Unix(), 10)))
	}
	if m.Source != Agent && m.Source != CodeMap {
		m.Source = Person
	}
	m.Kind, m.Status, m.Priority = cmp.Or(m.Kind, Note), cmp.Or(m.Status, Active), cmp.Or(m.Priority, High)
	if m.Confidence <= 0 || m.Confidence > 1 {
		m.Confidence = 0.9
	}
	return nil
}

// maxLineBytes leaves room for a memory of the largest size, escaped.
const maxLineBytes = 1 << 20

// ReadLines reads one JSON object a line, as [Bank.Export] writes them. Only "text" is needed.
func ReadLines(input io.Reader) ([]Memory, error) {
	var memories []Memory
	scanner := bufio.NewScanner(input)
	scanner.Buffer(nil, maxLineBytes)
	number := 1
	for ; scanner.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		m, err := parseLine(line)
		if err != nil {
			return nil, invalid("line %d: %v", number, err)
		}
		memories = append(memories, m)
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, invalid("line %d is longer than %d MiB; give one JSON object a line", number, maxLineBytes>>20)
	}
	return memories, scanner.Err()
}

func parseLine(line []byte) (m Memory, err error) {
	if !utf8.Valid(line) {
		return m, errors.New("it is not UTF-8; save the file in that encoding")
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
