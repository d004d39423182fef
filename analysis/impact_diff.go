package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// A Diff holds the symbols in which a snapshot differs from an earlier state of its files.
type Diff struct {
	Changes []Change // by path and line
	// Skipped lists what differs but is left out of the map, possible credentials
	// first. A folder stands for its files, and what is gone has no reason.
	Skipped []Skip

	before, after *Snapshot
	// successors maps the earlier symbols of the files that differ to the present ones.
	successors map[SymbolID]SymbolID
}

// A Status says what became of a symbol.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Modified  Status = "modified"
	Commented Status = "commented" // only its doc comment differs
	Renamed   Status = "renamed"
	Moved     Status = "moved"
	Deleted   Status = "deleted"
)

// A Change is one symbol's part in a diff. A type or a file changes only if its text outside its members does.
type Change struct {
	Status Status
	// Symbol is as it is now, and Former as it was. Where there is only one, both
	// hold it. The ID of a former symbol is not the snapshot's.
	Symbol, Former Symbol
	// FirstLine and LastLine span the lines of Symbol that differ.
	FirstLine, LastLine int
	// InBody means that a function's code differs, but not its head.
	InBody bool

	passes uses
	writes lineRange // the lines of Symbol on which what it stores may differ
}

// Admits reports whether the map would read a file at a path, going by its name
// and the ignore rules. The file need not exist.
func (s *Snapshot) Admits(path string) bool {
	walker := walk.Walker{Root: s.root, IgnoreFiles: s.options.IgnoreFiles}
	return s.file(path) != nil || walker.Admits(path)
}

// IsSource reports whether a file at a path is in one of the map's languages. It need not exist.
func (s *Snapshot) IsSource(file string) bool { return s.options.languageOf(file) != nil }

// MaxFileSize is the size in bytes above which no file is read.
const MaxFileSize = walk.MaxSourceSize

// Compare returns how the snapshot differs from a state in which some files had
// other texts. A nil text means that there was no such file. Files that the map
// leaves out are named but not compared. The map itself does not change.
func (s *Snapshot) Compare(ctx context.Context, earlier map[string]*string) (*Diff, error) {
	all, skipped := slices.Sorted(maps.Keys(earlier)), s.Skipped()
	paths := slices.DeleteFunc(slices.Clone(all), func(path string) bool {
		return s.file(path) == nil && (skipOf(skipped, path).Reason != "" || !s.Admits(path))
	})
	before, err := s.withTexts(ctx, paths, earlier)
	if err != nil {
		return nil, err
	}
	d := &Diff{before: before, after: s, successors: map[SymbolID]SymbolID{}}
	var credentials, others []Skip
	for _, path := range all {
		if s.file(path) != nil || before.file(path) != nil {
			continue
		}
		if skip := skipOf(skipped, path); skip.Reason == walk.Credential.String() {
			credentials = append(credentials, skip)
		} else {
			others = append(others, skip)
		}
	}
	d.Skipped = slices.Compact(append(credentials, others...))
	return d, d.compare(paths)
}

// skipOf returns the entry of a sorted list that leaves out a path or its folder, or else one without a reason.
func skipOf(skipped []Skip, path string) Skip {
	for _, name := range []string{path, path + "/"} { // git names a submodule like a file
		at, found := slices.BinarySearchFunc(skipped, name, func(skip Skip, name string) int { return strings.Compare(skip.Path, name) })
		if found {
			return skipped[at]
		}
		if at > 0 && strings.HasSuffix(skipped[at-1].Path, "/") && strings.HasPrefix(name, skipped[at-1].Path) {
			return skipped[at-1]
		}
	}
	return Skip{Path: path}
}

// withTexts returns a snapshot in which the files at some sorted paths have other texts, or are absent.
func (s *Snapshot) withTexts(ctx context.Context, paths []string, texts map[string]*string) (*Snapshot, error) {
	m := &Map{options: *s.options, walker: walk.Walker{Root: s.root}}
	replaced := make([]*file, len(paths))
	parallel.For(len(paths), func(i int) {
		path, text, language := paths[i], texts[paths[i]], s.options.languageOf(paths[i])
		if ctx.Err() != nil || text == nil || int64(len(*text)) > sizeLimit(language) || walk.ReasonByContent(*text, isProse(path)) != walk.Kept {
			return
		}
		text = new(withLineFeeds(*text))
		f := &file{content: newContent(contentKey(language, path, *text), language, path, *text), overlay: text, test: IsTestPath(path)}
		f.File = &link.File{Path: path, Language: language, Facts: &f.facts}
		replaced[i] = f
	})
	files := slices.DeleteFunc(slices.Concat(s.files, replaced), func(f *file) bool {
		if f == nil {
			return true
		}
		_, listed := slices.BinarySearch(paths, f.Path)
		return listed && f == s.file(f.Path)
	})
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
	next := newSnapshot(m, files, nil)
	return next, (&update{Map: m, earlier: s}).relink(ctx, next)
}

// Impact returns what the changes reach within a depth. [Impact.Reached] starts
// with one entry for each of [Diff.Changes], in the same order.
func (d *Diff) Impact(depth int) *Impact {
	now, then := newTracer(d.after, depth), newTracer(d.before, depth)
	var changeOf []int // for each start of then
	for i, c := range d.Changes {
		start := step{id: c.Symbol.ID, via: -1, passes: c.passes &^ (1 << link.Import), writes: c.writes}
		if c.Status == Deleted {
			start.gone = &c.Former
		}
		now.starts = append(now.starts, now.admit([]step{start})...)
		if c.Status != Added && c.passes != 0 && then.start(c.Former.ID, c.passes, c.formerWrites()) {
			changeOf = append(changeOf, i)
		}
	}
	// Former users may no longer resolve to a symbol, and it may have stopped writing something.
	var formerUses []step
	for _, st := range then.next(then.starts) {
		if id, ok := d.successor(st.id); ok {
			if st.relation != WrittenBy {
				st.line += d.after.Symbol(id).Line - d.before.Symbol(st.id).Line
				st.writes = lineRange{st.line, st.line}
			}
			st.id, st.via, st.named = id, changeOf[st.via], id // what it named has no id now
			formerUses = append(formerUses, st)
		}
	}
	for at, i := range changeOf {
		now.steps[i].used, now.steps[i].dispatched = then.steps[at].used, then.steps[at].dispatched
	}
	impact := now.impact(formerUses)
	var gone []SymbolID
	for _, c := range d.Changes {
		if (c.Status == Deleted || c.Status == Renamed) && c.Former.Kind == lang.Method {
			gone = append(gone, c.Former.ID)
		}
	}
	if len(gone) > 0 {
		impact.Unresolved += d.before.unresolved(gone...)
	}
	return impact
}

func (c *Change) formerWrites() lineRange {
	if c.writes.last != allLines.last {
		return lineRange{}
	}
	return lineRange{c.writes.first - c.Symbol.StartLine + c.Former.StartLine, allLines.last}
}

func (d *Diff) successor(former SymbolID) (SymbolID, bool) {
	if f, _ := d.before.definition(former); f == d.after.file(f.Path) {
		return former, true
	}
	id, ok := d.successors[former]
	return id, ok
}
