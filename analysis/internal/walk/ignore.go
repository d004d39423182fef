package walk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// OwnIgnoreFile holds rules in git's syntax that only ctx-lsp follows.
const OwnIgnoreFile = ".ctx-lspignore"

const maxIgnoreFileSize = 1 << 20

// rules are the patterns of one ignore file, and those that it overrides.
type rules struct {
	dir      string
	patterns []pattern
	outer    *rules
}

type pattern struct {
	glob string
	// Most patterns are a name or *.suffix, and a suffix rules most others out, without globbing.
	suffix             string
	negated, forFolder bool
	anchored           bool // it matches a path, not a name
}

// with adds the rules of a file. As in git, one that cannot be read has none.
// One that is too large is an error: what it ignores must stay out of packs.
func (r *rules) with(dir, file string) (*rules, error) {
	text, err := textfile.Read(file, maxIgnoreFileSize)
	if errors.Is(err, textfile.ErrTooLarge) {
		return r, fmt.Errorf("%s is larger than %d MiB, the limit for ignore rules", file, maxIgnoreFileSize>>20)
	}
	inner := &rules{dir: dir, outer: r}
	for line := range strings.Lines(text) {
		if p, ok := parsePattern(line); ok {
			inner.patterns = append(inner.patterns, p)
		}
	}
	return inner, nil
}

func parsePattern(line string) (pattern, bool) {
	glob := strings.TrimRight(line, " \r\n")
	if strings.HasSuffix(glob, `\`) {
		glob += " "
	}
	if glob == "" || glob[0] == '#' {
		return pattern{}, false
	}
	var p pattern
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.forFolder = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // git means what is inside the folder, and not the folder
	}
	p.suffix = glob[strings.LastIndexAny(glob, `*?]\/`)+1:]
	p.glob = strings.ReplaceAll(strings.ReplaceAll(glob, "{", `\{`), "}", `\}`)
	return p, doublestar.ValidatePattern(p.glob)
}

// decide returns whether the last pattern that matches ignores a path, and whether any does.
func (r *rules) decide(path string, isFolder bool) (ignored, matched bool) {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.outer {
		for _, p := range slices.Backward(r.patterns) {
			if p.forFolder && !isFolder || !strings.HasSuffix(name, p.suffix) {
				continue
			}
			subject := name
			if p.anchored {
				subject = path[len(r.dir):]
			}
			if doublestar.MatchUnvalidated(p.glob, subject) {
				return !p.negated, true
			}
		}
	}
	return false, false
}
