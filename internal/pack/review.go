package pack

import (
	"fmt"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// A Change is one hunk of a diff under review.
type Change struct {
	Path string
	analysis.Hunk
}

// removedShare is the part of a budget, as a divisor, that removed lines can claim ahead of the code.
const removedShare = 4

// addRemoved lists the lines that the changes took out, as far as they fit. Each change gets as
// many lines as every other, so that a deleted file does not crowd out a changed condition.
func (b *builder) addRemoved() {
	longest := 0
	for _, c := range b.Changes {
		longest = max(longest, len(c.Removed))
	}
	const fewestLines = 3
	b.held = b.left - b.left/removedShare
	empty, room := b.removed, b.room
	for lines := min(longest, b.Budget/tokensPerLine); lines > 0; lines = lines * 2 / 3 {
		b.removed, b.room = empty, room
		missing := 0
		for _, c := range b.Changes {
			if len(c.Removed) > 0 && !b.removed.addEntry(&b.room, b.describeRemoved(c, lines)) {
				if missing++; lines > fewestLines {
					break
				}
			}
		}
		if missing == 0 {
			return
		}
		if lines <= fewestLines {
			b.held = 0
			b.note(fmt.Sprintf("The removed lines of %s did not fit.", plural.Of(missing, "change")))
			return
		}
	}
}

func (b *builder) describeRemoved(c Change, most int) entry {
	var text strings.Builder
	switch _, exists := b.snap.File(c.Path); {
	case !exists:
		text.WriteString("[the whole file]\n")
	case c.LastLine == 0:
		text.WriteString("[at the start]\n")
	case c.LastLine < c.FirstLine:
		fmt.Fprintf(&text, "[after line %d]\n", c.LastLine)
	default:
		fmt.Fprintf(&text, "[replaced by %s]\n", lineRange(c.FirstLine, c.LastLine))
	}
	for i, line := range c.Removed {
		if i == most {
			fmt.Fprintf(&text, "[and %s]\n", plural.Of(len(c.Removed)-most, "more line"))
			break
		}
		text.WriteString("-" + line + "\n")
	}
	return entry{group: oneLine(c.Path) + "\n", text: text.String(), items: []Item{{Kind: Removed, Path: c.Path, Reason: "removed by the change"}}}
}

// changedFocus returns the present lines of each change, or those on either side of a removal.
func changedFocus(snap *analysis.Snapshot, changes []Change) (focus []Focus) {
	for _, c := range changes {
		if file, _ := snap.File(c.Path); file.Lines > 0 {
			first, last := min(c.FirstLine, c.LastLine), max(c.FirstLine, c.LastLine)
			focus = append(focus, Focus{Path: c.Path, First: max(first, 1), Last: min(last, file.Lines), changed: true})
		}
	}
	return focus
}

// noteUnseenChanges keeps a reviewer from taking a part of the change for all of it.
func (b *builder) noteUnseenChanges() {
	unseen := 0
	for _, f := range b.Focus {
		if f.changed && !b.quotesAll(f.Path, f.First, f.Last) {
			unseen++
		}
	}
	if unseen > 0 {
		b.note(fmt.Sprintf("This is not the whole diff: %s or more did not fit.", plural.Of(unseen, "change")))
	}
}

// changesIn lists the changed lines within a run.
func (b *builder) changesIn(file string, r *run) string {
	var changed []string
	for _, c := range b.Changes {
		if first, last := max(c.FirstLine, r.first), min(c.LastLine, r.last); c.Path == file && first <= last {
			changed = append(changed, lineRange(first, last))
		}
	}
	if len(changed) == 0 {
		return ""
	}
	return "; changed: " + strings.Join(changed, ", ")
}
