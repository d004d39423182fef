package session

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
)

const (
	// maxPieceLines keeps a small edit from outdating much.
	maxPieceLines = 40
	maxPieces     = 2000
	// holdTime is how long code counts as held: agents drop old tool results without telling.
	holdTime = time.Hour
)

// A Piece is lines that were sent, all within one definition or between two.
type Piece struct {
	Path   string `json:"p"`
	Symbol string `json:"s,omitempty"`
	First  int    `json:"f"`
	Last   int    `json:"l"`
	Hash   uint64 `json:"h"`
	Sent   int64  `json:"t"` // in Unix seconds
}

// Lines returns where the piece stands.
func (p Piece) Lines() pack.Lines { return pack.Lines{Path: p.Path, First: p.First, Last: p.Last} }

// IsRecent reports whether the conversation can be trusted to have the piece still.
func (p Piece) IsRecent(now time.Time) bool { return now.Sub(time.Unix(p.Sent, 0)) < holdTime }

// Add notes that lines were sent.
func (h *Held) Add(snap *analysis.Snapshot, lines pack.Lines, now time.Time) error {
	h.Code = slices.DeleteFunc(h.Code, func(p Piece) bool {
		return p.Path == lines.Path && lines.First <= p.First && p.Last <= lines.Last
	})
	for first := lines.First; first <= lines.Last; {
		piece := Piece{Path: lines.Path, Symbol: symbolAt(snap, lines.Path, first), First: first, Last: first, Sent: now.Unix()}
		limit := min(lines.Last, first+maxPieceLines-1)
		if symbol, ok := snap.Enclosing(lines.Path, first); ok && symbol.Kind.IsCallable() {
			piece.Last = max(min(symbol.EndLine, limit), first)
		}
		for piece.Last < limit && symbolAt(snap, lines.Path, piece.Last+1) == piece.Symbol {
			piece.Last++
		}
		text, err := snap.Lines(piece.Path, piece.First, piece.Last)
		if err != nil {
			return err
		}
		piece.Hash = xxh3.HashString(text)
		h.Code, first = append(h.Code, piece), piece.Last+1
	}
	h.Code = h.Code[max(len(h.Code)-maxPieces, 0):]
	return nil
}

// symbolAt counts a field as part of its type, or each would be a piece.
func symbolAt(snap *analysis.Snapshot, path string, line int) string {
	symbol, ok := snap.Enclosing(path, line)
	if !ok || symbol.Kind == lang.File {
		return ""
	}
	if symbol.Kind == lang.Field {
		if owner, ok := snap.Parent(symbol.ID); ok {
			return owner.Qualified
		}
	}
	return symbol.Qualified
}

// Follow moves the pieces to where their text now stands, and takes out those whose text is gone.
func (h *Held) Follow(snap *analysis.Snapshot) (outdated []Piece, err error) {
	files := map[string]*fileText{}
	var current []Piece
	for _, piece := range h.Code {
		if files[piece.Path] == nil {
			if files[piece.Path], err = readFile(snap, piece.Path); err != nil {
				return nil, err
			}
		}
		if moved, ok := files[piece.Path].find(snap, piece); ok {
			current = append(current, moved)
		} else {
			outdated = append(outdated, piece)
		}
	}
	h.Code = current
	return outdated, nil
}

type fileText struct {
	text   string
	starts []int // of each line, and of the end
}

// readFile takes a file that the map has lost for an empty one.
func readFile(snap *analysis.Snapshot, path string) (*fileText, error) {
	f := &fileText{starts: []int{0}}
	file, ok := snap.File(path)
	if !ok {
		return f, nil
	}
	var err error
	if f.text, err = snap.Lines(path, 1, file.Lines); errors.Is(err, analysis.ErrChanged) {
		return nil, err
	}
	end := 0
	for line := range strings.Lines(f.text) {
		end += len(line)
		f.starts = append(f.starts, end)
	}
	return f, nil
}

// find looks outwards from where a piece was.
func (f *fileText) find(snap *analysis.Snapshot, p Piece) (Piece, bool) {
	count := p.Last - p.First + 1
	for distance := 0; count > 0 && distance <= min(p.First, len(f.starts))+len(f.starts); distance++ {
		for _, first := range [2]int{p.First + distance, p.First - distance} {
			if first < 1 || first+count > len(f.starts) || xxh3.HashString(f.text[f.starts[first-1]:f.starts[first-1+count]]) != p.Hash {
				continue
			}
			if symbolAt(snap, p.Path, first) == p.Symbol {
				p.First, p.Last = first, first+count-1
				return p, true
			}
		}
	}
	return p, false
}
