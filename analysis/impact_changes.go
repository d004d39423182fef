package analysis

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A version is a definition on one side of a diff.
type version struct {
	*lang.Def
	file    *file
	id      lang.DefID
	text    string      // of the file
	members []lang.Span // in the order of the text
	targets []SymbolID  // what it certainly uses
	other   *version    // on the other side
}

func (d *Diff) compare(paths []string) error {
	before, err := d.before.versions(paths)
	if err != nil {
		return err
	}
	after, err := d.after.versions(paths)
	if err != nil {
		return err
	}
	pairVersions(before, after)
	for _, v := range before {
		if v.other != nil {
			d.successors[v.symbolID()] = v.other.symbolID()
		}
	}
	fresh, grown := map[SymbolID]bool{}, map[SymbolID]bool{}
	for _, v := range after {
		if fresh[v.symbolID()] = v.other == nil || v.isRelocated(); v.other == nil && v.file.facts.Defs[v.Parent].Kind == lang.Interface {
			grown[v.file.IDs[v.Parent]] = true
		}
	}
	renames := renamesAmong(after)
	for _, v := range after {
		status, passes := v.change()
		switch {
		case status != "" && status != Commented:
		case grown[v.symbolID()]: // what implemented it may no longer
			status, passes = Modified, 1<<link.Implements|1<<link.Extends
		case d.isRebound(v, fresh):
			status, passes = Modified, behaviourUses|typeUses
		}
		if status != "" {
			c := v.describe(status, passes)
			if v.other != nil && v.ownCode() != v.other.ownCode() {
				c.writes, c.InBody = v.changedWrites(c, renames), v.keepsHead()
			} else if status == Renamed {
				c.writes = lineRange{}
			}
			d.Changes = append(d.Changes, c)
		}
	}
	for _, v := range before {
		if v.other == nil {
			d.Changes = append(d.Changes, v.describe(Deleted, d.removalUses(v)))
		}
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Symbol.Path, b.Symbol.Path), a.Symbol.Line-b.Symbol.Line)
	})
	return nil
}

func (s *Snapshot) versions(paths []string) (all []*version, err error) {
	for _, path := range paths {
		at, ok := s.fileIndex(path)
		if !ok {
			continue
		}
		f := s.files[at]
		text, err := s.text(f)
		if err != nil {
			return nil, err
		}
		own := make([]version, len(f.facts.Defs))
		for id, def := range f.visible() {
			own[id].Def, own[id].file, own[id].id, own[id].text = def, f, id, text
			if all = append(all, &own[id]); id != lang.FileDef {
				own[def.Parent].members = append(own[def.Parent].members, def.Span)
			}
		}
		for _, e := range s.linksOf(at).Edges {
			if e.Kind != link.Unresolved && !e.Guessed {
				own[e.From].targets = append(own[e.From].targets, e.To)
			}
		}
	}
	return all, nil
}

func (v *version) symbolID() SymbolID { return v.file.IDs[v.id] }

// An identity is what two versions must share to be the same symbol.
type identity struct {
	path, name string
	key        lang.Key
	kind       lang.Kind
	body       uint32
}

// pairVersions matches symbols by name within their file, and then by their
// bodies where only one on each side could be meant.
func pairVersions(before, after []*version) {
	pairBy(before, after, false, func(v *version) identity { return identity{path: v.file.Path, key: v.Key, body: v.BodyHash} })
	pairBy(before, after, false, func(v *version) identity { return identity{path: v.file.Path, key: v.Key, name: v.part(v.Signature)} })
	pairBy(before, after, false, func(v *version) identity { return identity{path: v.file.Path, key: v.Key} })
	pairBy(before, after, true, func(v *version) identity {
		if v.Kind == lang.File {
			return identity{name: tidyCode(v.text)}
		}
		return identity{key: v.Key, kind: v.Kind, body: v.BodyHash}
	})
	pairBy(before, after, true, func(v *version) identity {
		return identity{path: v.file.Path, name: v.file.name(v.id), kind: v.Kind, body: v.BodyHash}
	})
	pairBy(before, after, true, func(v *version) identity {
		return identity{path: v.file.Path, name: v.file.ownerName(v.Def), kind: v.Kind, body: v.BodyHash}
	})
}

func pairBy(before, after []*version, onlyUnique bool, identify func(*version) identity) {
	groups := map[identity]*[2][]*version{}
	for side, versions := range [][]*version{before, after} {
		for _, v := range versions {
			if v.other != nil {
				continue
			}
			id := identify(v)
			if groups[id] == nil {
				groups[id] = new([2][]*version)
			}
			groups[id][side] = append(groups[id][side], v)
		}
	}
	for _, group := range groups {
		olds, news := group[0], group[1]
		for i := 0; i < min(len(olds), len(news)) && (!onlyUnique || len(olds)+len(news) == 2); i++ {
			olds[i].other, news[i].other = news[i], olds[i]
		}
	}
}

func (v *version) isRelocated() bool { return v.Key != v.other.Key || v.file.Path != v.other.file.Path }

// keepsHead reports whether a function can differ from its other version only in its body.
func (v *version) keepsHead() bool { return v.Kind.IsCallable() && v.head() == v.other.head() }

// change compares a present version with its earlier one. The status is empty if they are the same.
func (v *version) change() (Status, uses) {
	old := v.other
	switch {
	case old == nil:
		return Added, behaviourUses // it may take over calls from what it overrides or hides
	case v.Key != old.Key:
		return Renamed, removalUses
	case v.file.Path != old.file.Path && v.file.Language != nil && old.file.Language != nil && v.file.Namespace() != old.file.Namespace():
		return Moved, removalUses
	}
	status, passes := Status(""), uses(0)
	switch {
	case v.ownCode() == old.ownCode():
		if v.part(v.Doc) != old.part(old.Doc) {
			status = Commented
		}
	case v.keepsHead():
		status, passes = Modified, behaviourUses|typeUses
	default:
		status, passes = Modified, declarationUses
	}
	if v.file.Path != old.file.Path {
		status = Moved
	}
	return status, passes
}

// removalUses spares the importers of a file's package if other files keep it alive.
func (d *Diff) removalUses(v *version) uses {
	if v.Kind != lang.File || v.file.Language == nil {
		return removalUses
	}
	survives := slices.ContainsFunc(d.after.files, func(f *file) bool {
		return f.Language == v.file.Language && path.Dir(f.Path) == path.Dir(v.file.Path) && f.Namespace() == v.file.Namespace()
	})
	if survives {
		return 0
	}
	return removalUses
}

// isRebound reports whether unchanged text now names another old symbol, as after an edit to an import.
func (d *Diff) isRebound(v *version, fresh map[SymbolID]bool) bool {
	known := map[SymbolID]bool{}
	for _, former := range v.other.targets {
		if id, ok := d.successor(former); ok {
			known[id] = true
		}
	}
	return v.Kind != lang.File && slices.ContainsFunc(v.targets, func(id SymbolID) bool { return !known[id] && !fresh[id] })
}

func (v *version) describe(status Status, passes uses) Change {
	symbol := v.file.symbol(v.id)
	c := Change{Status: status, Symbol: symbol, Former: symbol, FirstLine: symbol.StartLine, LastLine: symbol.EndLine, passes: passes, writes: allLines}
	if v.other == nil {
		return c
	}
	c.Former = v.other.file.symbol(v.other.id)
	now, then := v.lines(), v.other.lines()
	for len(now) > 1 && len(then) > 0 && now[0] == then[0] {
		now, then, c.FirstLine = now[1:], then[1:], c.FirstLine+1
	}
	for len(now) > 1 && len(then) > 0 && now[len(now)-1] == then[len(then)-1] {
		now, then, c.LastLine = now[:len(now)-1], then[:len(then)-1], c.LastLine-1
	}
	if slices.Equal(now, then) {
		c.FirstLine, c.LastLine = symbol.Line, symbol.Line
	}
	return c
}

// renamesAmong maps the former names of renamed symbols to their present ones.
func renamesAmong(after []*version) map[string]string {
	renames := map[string]string{}
	for _, v := range after {
		if v.other != nil && v.Kind != lang.File {
			if former, name := v.other.file.name(v.other.id), v.file.name(v.id); former != name {
				renames[former] = name
			}
		}
	}
	return renames
}

// changedWrites returns the lines on which changed code may store other values than
// before: all from the first that differs, or none if it only follows some renames.
func (v *version) changedWrites(c Change, renames map[string]string) lineRange {
	isBoundary := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	symbols := func(code string) string {
		return strings.Map(func(r rune) rune {
			if !isBoundary(r) || unicode.IsSpace(r) {
				return -1
			}
			return r
		}, code)
	}
	then, now := v.other.ownCode(), v.ownCode()
	sameWords := slices.EqualFunc(strings.FieldsFunc(then, isBoundary), strings.FieldsFunc(now, isBoundary), func(former, word string) bool {
		return former == word || renames[former] == word
	})
	if len(renames) > 0 && sameWords && symbols(then) == symbols(now) {
		return lineRange{}
	}
	return lineRange{c.FirstLine, allLines.last}
}

func (v *version) lines() []string {
	return strings.Split(strings.TrimSuffix(quotable(v.text[v.Span.Start:v.Span.End]), "\n"), "\n")
}

func (v *version) part(span lang.Span) string { return tidyCode(v.text[span.Start:span.End]) }

// head returns the text up to the end of the signature, with decorators and modifiers.
func (v *version) head() string {
	return v.without(lang.Span{Start: v.Span.Start, End: max(v.Signature.End, v.Span.Start)}, []lang.Span{v.Doc})
}

// ownCode returns the text without the doc comment and the members.
func (v *version) ownCode() string { return v.without(v.Span, append(v.members, v.Doc)) }

func (v *version) without(whole lang.Span, holes []lang.Span) string {
	var text strings.Builder
	at := whole.Start
	for _, hole := range slices.SortedFunc(slices.Values(holes), func(a, b lang.Span) int { return cmp.Compare(a.Start, b.Start) }) {
		if start := min(hole.Start, whole.End); start > at {
			text.WriteString(v.text[at:start])
		}
		at = max(at, hole.End)
	}
	text.WriteString(v.text[min(at, whole.End):whole.End])
	return tidyCode(text.String())
}

// tidyCode drops what cannot matter: line ends, blank lines, the separators that
// members leave behind, and alignment. Indentation and lines with quotes keep their spaces.
func tidyCode(text string) string {
	var tidy strings.Builder
	for line := range strings.Lines(text) {
		if strings.Trim(line, " \t\r\n;,") == "" {
			continue
		}
		code := strings.TrimSpace(line)
		tidy.WriteString(line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		if strings.Contains(code, "  ") && !strings.ContainsAny(code, "\"'`") {
			code = strings.Join(strings.Fields(code), " ")
		}
		tidy.WriteString(code + "\n")
	}
	return tidy.String()
}
