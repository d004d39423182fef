package analysis

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Hunk is a run of lines that a diff replaces, adds or removes.
type Hunk struct {
	// FirstLine and LastLine span the present lines. If there are none,
	// LastLine is the line before the removed ones and FirstLine the one after.
	FirstLine, LastLine int
	Removed             []string // without their line ends
}

// Hunks compares the lines of a present file with those of a former one, which is
// the same unless it moved. A file that is absent counts as empty, and line ends do not count.
func (d *Diff) Hunks(formerPath, path string) (hunks []Hunk, err error) {
	then, err := d.before.linesOrNone(formerPath)
	if err != nil {
		return nil, err
	}
	now, err := d.after.linesOrNone(path)
	if err != nil {
		return nil, err
	}
	_, unified, _ := strings.Cut(string(diff.Diff("a", []byte(then), "b", []byte(now))), "+++ b\n")
	next, open := 1, false
	for line := range strings.Lines(unified) {
		if !open && (line[0] == '-' || line[0] == '+') {
			hunks, open = append(hunks, Hunk{FirstLine: next, LastLine: next - 1}), true
		}
		switch last := len(hunks) - 1; line[0] {
		case '@':
			if _, err := fmt.Sscanf(line[strings.IndexByte(line, '+'):], "+%d,", &next); err != nil {
				return nil, fmt.Errorf("reading the diff of %s: %w", path, err)
			}
			next, open = max(next, 1), false
		case ' ':
			next, open = next+1, false
		case '+':
			hunks[last].LastLine, next = next, next+1
		case '-':
			hunks[last].Removed = append(hunks[last].Removed, strings.TrimSuffix(line[1:], "\n"))
		}
	}
	return hunks, nil
}

func (s *Snapshot) linesOrNone(path string) (string, error) {
	file, ok := s.File(path)
	if !ok || file.Size == 0 {
		return "", nil
	}
	return s.Lines(path, 1, file.Lines)
}
