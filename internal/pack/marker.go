package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// marker returns the line that says where a run lies.
func (b *builder) marker(e *excerpt, r *run) string {
	return fmt.Sprintf("[lines %d-%d%s%s]\n", r.first, r.last, b.surroundings(e, r), b.changesIn(e.Path, r))
}

// surroundings names the definition that a run starts inside of. The first run in a function gives its signature.
func (b *builder) surroundings(e *excerpt, r *run) string {
	line, where := r.first, ", in "
	symbol, ok := b.snap.Enclosing(e.Path, line)
	atHead := ok && symbol.Line >= line
	if atHead {
		symbol, ok = b.snap.Parent(symbol.ID)
	}
	if !ok || symbol.Kind == lang.File || symbol.Path != e.Path || symbol.Line >= line || symbol.EndLine < line ||
		symbol.Kind == lang.Section && !textfile.IsMarkdown(e.Path) { // other sections have no names
		return ""
	}
	if r.last > symbol.EndLine+maxGap {
		where = ", starting in "
	}
	shown := slices.ContainsFunc(e.runs, func(other run) bool { return other.first < line && other.last >= symbol.Line })
	if symbol.Kind.IsCallable() && !atHead && !shown {
		if signature, err := b.snap.Signature(symbol.ID); err == nil {
			// A receiver says whose method it is, but most languages have none.
			owner := strings.TrimSuffix(strings.TrimSuffix(symbol.Qualified, symbol.Name), ".")
			if !strings.Contains(signature, owner) {
				signature = owner + ": " + signature
			}
			return where + termtext.Clip(oneLine(signature), maxSignature)
		}
	}
	return where + oneLine(symbol.Qualified)
}

// maxSignature keeps a signature to about a line, and maxValue a variable's.
const (
	maxSignature = 140
	maxValue     = 70
)

// pathOf spells a file's path for a list. A long one that stands in a heading is given by its name, if no other has that.
func (b *builder) pathOf(file string) string {
	const longFolder = 30
	e, name := b.excerptOf(file), path.Base(file)
	if e == nil || len(file) < len(name)+longFolder {
		return file
	}
	if e.listedAs == "" {
		e.listedAs = file
		if meant, err := b.snap.ResolveFile(name); err == nil && meant.Path == file {
			e.listedAs = name
		}
	}
	return e.listedAs
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
