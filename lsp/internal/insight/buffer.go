// Package insight says what the map and memory know of the text in an editor.
// It speaks of paths and byte offsets, and has never heard of the protocol.
package insight

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
)

// A Reader answers from one project's engine.
type Reader struct {
	*engine.Engine
	// Warn hears of what was left out of an answer.
	Warn func(message string)
}

// A Buffer is a file as an editor shows it. Offsets count bytes of Text.
//
// The editor's queries answer nothing for a buffer that is not what the map
// holds, so give unsaved text to [analysis.Map.SetOverlay] first.
type Buffer struct {
	Path string
	Text string
}

// sweepAge is how long a change that the editor did not report may go
// unseen by hovers, lenses and diagnostics. Operations always look at every file.
const sweepAge = time.Second

// Refresh brings the map up to date ahead of the editor's next query.
func (e Reader) Refresh(ctx context.Context) error {
	_, err := e.recent(ctx)
	return err
}

func (e Reader) recent(ctx context.Context) (*analysis.Snapshot, error) {
	m, err := e.Map()
	if err != nil {
		return nil, err
	}
	return m.Recent(ctx, sweepAge)
}

// A bufferView is a buffer with a snapshot that holds the same text.
type bufferView struct {
	*analysis.Snapshot
	Buffer
	// shift is the length of a byte order mark, which the map's offsets leave out.
	shift      int
	lineStarts []int
}

// viewOf returns nil if the map does not hold the buffer's text.
func (e Reader) viewOf(ctx context.Context, b Buffer) (*bufferView, error) {
	snap, err := e.recent(ctx)
	if err != nil {
		return nil, err
	}
	if _, mapped := snap.File(b.Path); !mapped {
		return nil, nil
	}
	mapped, err := snap.Text(b.Path)
	if errors.Is(err, analysis.ErrChanged) || err == nil && mapped != strings.TrimPrefix(b.Text, "\ufeff") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &bufferView{Snapshot: snap, Buffer: b, shift: len(b.Text) - len(mapped)}, nil
}

// A Span is a range of bytes in a buffer.
type Span struct{ Start, End int }

// lines returns lines first to last, without the last line end.
func (v *bufferView) lines(first, last int) Span {
	if v.lineStarts == nil {
		start := 0
		for line := range strings.Lines(v.Buffer.Text) {
			v.lineStarts = append(v.lineStarts, start)
			start += len(line)
		}
		v.lineStarts = append(v.lineStarts, start)
	}
	end := len(v.lineStarts) - 1
	start := v.lineStarts[min(first-1, end)]
	text := v.Buffer.Text[start:v.lineStarts[min(max(first, last), end)]]
	return Span{start, start + len(strings.TrimRight(text, "\r\n"))}
}

// nameOf returns where a symbol's name is defined, or else its whole line.
func (v *bufferView) nameOf(s analysis.Symbol) Span {
	line := v.lines(max(s.Line, 1), s.Line)
	for at := line.Start; s.Name != ""; at++ {
		i := strings.Index(v.Buffer.Text[at:line.End], s.Name)
		if i < 0 {
			break
		}
		at += i
		if mention, ok := v.SymbolAt(v.Path, at-v.shift); ok && mention.Definition && mention.ID == s.ID {
			return Span{mention.Start + v.shift, mention.End + v.shift}
		}
	}
	return line
}

// IsMapped reports whether the map holds a file.
func (e Reader) IsMapped(ctx context.Context, path string) (bool, error) {
	snap, err := e.recent(ctx)
	if err != nil {
		return false, err
	}
	_, mapped := snap.File(path)
	return mapped, nil
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }
