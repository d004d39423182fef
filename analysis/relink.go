package analysis

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/blobs"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/flat"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// links are the edges that leave one file.
type links struct {
	record
	link.Links
	targets targetSet
	// typeEdges repeats the few edges that make up method sets, which must be quick to find.
	typeEdges []link.Edge
}

// noLinks serves every file that is in no language.
var noLinks = &links{}

func (l *links) layout(codec *flat.Codec) {
	flat.Value(codec, &l.targets)
	flat.Slice(codec, &l.typeEdges)
	flat.Slice(codec, &l.Edges)
	flat.Slice(codec, &l.Dependencies)
}

func decodeLinks(blob blobs.Blob) *links {
	l := &links{record: record{blob: blob}}
	if !flat.Decode(blob.Data, l.layout) {
		return nil
	}
	return l
}

func newLinks(world *link.World, f *file) *links {
	built := links{Links: *world.Link(f.File)}
	for _, e := range built.Edges {
		built.targets.add(e.To)
		if e.Kind == link.Extends || e.Kind == link.MemberOf {
			built.typeEdges = append(built.typeEdges, e)
		}
	}
	data := flat.Encode(built.layout)
	l := decodeLinks(blobs.Blob{Key: xxh3.Hash128(data), Data: data})
	l.made = true
	return l
}

// A change is a file's version in two snapshots. Either may be nil.
type change struct{ before, after *file }

// relink gives the next snapshot its links. It keeps those of every file whose
// lookups would get the same answers, so a changed body costs that one file.
func (u *update) relink(ctx context.Context, next *Snapshot) error {
	changes, earlierLinks := u.pair(next)
	next.idCount = assignIDs(changes, next.files, u.earlier.idCount)
	if len(changes) == 0 {
		next.links, next.imports, next.rules = earlierLinks, u.earlier.imports, u.earlier.rules
		next.world, next.derived = u.earlier.world, u.earlier.derived
		return nil
	}
	u.readImportRules(next, changes)
	next.world = u.nextWorld(next, changes)
	changed := u.changedDependencies(next, changes)

	next.links = slices.Clone(earlierLinks)
	var now, dependents []int
	for i, f := range next.files {
		switch name := languageName(f.Language); {
		case f.Language == nil:
			next.links[i] = noLinks
		case earlierLinks[i] == nil || next.rules[name] != u.earlier.rules[name]:
			now = append(now, i) // it changed, or it has waited long enough
		case len(changed) > 0 && earlierLinks[i].DependsOn(changed):
			next.links[i], dependents = nil, append(dependents, i)
		}
	}
	now = append(now, withinReach(next, dependents, earlierLinks, changes, u.options.PropagationDepth)...)
	next.work.Linked = len(now)
	next.linkFiles(ctx, next.links, now)
	next.derived = u.earlier.derived.carriedOver(next, changes, earlierLinks, u.earlier)
	return ctx.Err()
}

func (u *update) nextWorld(next *Snapshot, changes []change) *link.World {
	// A keystroke should not cost a pass over all files.
	if before, after := changes[0].before.source(), changes[0].after.source(); len(changes) == 1 && u.earlier.world != nil && before != nil && after != nil {
		if world := u.earlier.world.Replacing(before, after); world != nil {
			return world
		}
	}
	return link.NewWorld(next.sources(), next.imports, u.earlier.world)
}

// pair matches the files of two snapshots. It returns those that differ and,
// for each of the next snapshot's files that does not, the links it had.
func (u *update) pair(next *Snapshot) (changes []change, kept []*links) {
	kept = make([]*links, len(next.files))
	earlier, earlierLinks := u.earlier.files, u.earlier.linksSoFar()
	at := 0
	for i, f := range next.files {
		for ; at < len(earlier) && earlier[at].Path < f.Path; at++ {
			changes = append(changes, change{before: earlier[at]})
		}
		switch {
		case at == len(earlier) || earlier[at].Path != f.Path:
			changes = append(changes, change{after: f})
			continue
		case earlier[at].File == f.File:
			kept[i] = earlierLinks[at]
		default:
			changes = append(changes, change{earlier[at], f})
		}
		at++
	}
	for _, f := range earlier[at:] {
		changes = append(changes, change{before: f})
	}
	return changes, kept
}

// assignIDs numbers the definitions of changed files, and returns how many
// numbers are in use or free. A definition that was there before keeps its
// number, so that the edges into it stay right.
func assignIDs(changes []change, files []*file, count int) int {
	const unassigned = ^SymbolID(0)
	var fresh []*SymbolID
	for _, c := range changes {
		if c.after == nil {
			continue
		}
		earlier := map[lang.Key][]SymbolID{}
		if c.before != nil {
			for i, id := range c.before.IDs {
				key := c.before.facts.Defs[i].Key
				earlier[key] = append(earlier[key], id)
			}
		}
		c.after.IDs = make([]SymbolID, len(c.after.facts.Defs))
		for i := range c.after.IDs {
			if key := c.after.facts.Defs[i].Key; len(earlier[key]) > 0 {
				c.after.IDs[i], earlier[key] = earlier[key][0], earlier[key][1:]
			} else {
				c.after.IDs[i], fresh = unassigned, append(fresh, &c.after.IDs[i])
			}
		}
	}
	if len(fresh) == 0 {
		return count
	}
	taken := make([]bool, count)
	for _, f := range files {
		for _, id := range f.IDs {
			if id != unassigned {
				taken[id] = true
			}
		}
	}
	free := 0
	for _, id := range fresh {
		for free < len(taken) && taken[free] {
			free++
		}
		*id = SymbolID(free)
		free++
	}
	return max(count, free)
}

// readImportRules reads the manifests again, unless only existing source files changed.
func (u *update) readImportRules(next *Snapshot, changes []change) {
	next.imports, next.rules = u.earlier.imports, u.earlier.rules
	reshaped := slices.ContainsFunc(changes, func(c change) bool {
		return c.before == nil || c.after == nil || c.after.Language == nil
	})
	if next.imports == nil || reshaped {
		next.readImportRules()
	}
}

func (s *Snapshot) readImportRules() {
	project := lang.Project{Name: filepath.Base(s.root), Paths: make([]string, len(s.files))}
	project.Read = func(path string) (string, bool) {
		if f := s.file(path); f != nil {
			text, err := s.readCurrent(f)
			return text, err == nil
		}
		return "", false
	}
	for i, f := range s.files {
		project.Paths[i] = f.Path
	}
	s.imports, s.rules = map[lang.Language]lang.Imports{}, map[string]uint64{}
	for _, f := range s.files {
		if f.Language != nil && s.imports[f.Language] == nil {
			s.imports[f.Language] = f.Language.Imports(project)
			s.rules[f.Language.Name()] = lang.HashName(s.imports[f.Language].Fingerprint())
		}
	}
}

func (u *update) changedDependencies(next *Snapshot, changes []change) []link.Dependency {
	if len(u.earlier.files) == 0 {
		return nil
	}
	var changed []link.Dependency
	moved := false
	for _, c := range changes {
		before, after := c.before.source(), c.after.source()
		changed = append(changed, link.Changed(before, after)...)
		moved = moved || (before == nil) != (after == nil) || before != nil && before.Namespace() != after.Namespace()
	}
	if moved {
		earlier := u.earlier.world
		if earlier == nil {
			earlier = link.NewWorld(u.earlier.sources(), nil, nil)
		}
		changed = append(changed, link.ChangedNamespaces(earlier, next.world)...)
	}
	slices.Sort(changed)
	return changed
}

// source returns the file as the linker sees it, or nil if it is in no language.
func (f *file) source() *link.File {
	if f == nil || f.Language == nil {
		return nil
	}
	return f.File
}

func (s *Snapshot) sources() []*link.File {
	sources := make([]*link.File, 0, len(s.files))
	for _, f := range s.files {
		if f.Language != nil {
			sources = append(sources, f.File)
		}
	}
	return sources
}

// withinReach returns the dependents whose earlier edges lead to a changed file in at most depth steps.
func withinReach(next *Snapshot, dependents []int, earlier []*links, changes []change, depth int) (reached []int) {
	if len(dependents) == 0 {
		return nil
	}
	near := make([]bool, next.idCount)
	mark := func(f *file) {
		for _, id := range f.IDs {
			near[id] = true
		}
	}
	for _, c := range changes {
		if c.before != nil {
			mark(c.before)
		}
	}
	for ; depth > 0; depth-- {
		found := len(reached)
		dependents = slices.DeleteFunc(dependents, func(i int) bool {
			leads := slices.ContainsFunc(earlier[i].Edges, func(e link.Edge) bool { return e.Kind != link.Unresolved && near[e.To] })
			if leads {
				reached = append(reached, i)
			}
			return leads
		})
		if len(reached) == found {
			break
		}
		for _, i := range reached[found:] {
			mark(next.files[i])
		}
	}
	return reached
}

func (s *Snapshot) linkFiles(ctx context.Context, into []*links, which []int) {
	parallel.For(len(which), func(i int) {
		if ctx.Err() == nil {
			into[which[i]] = newLinks(s.world, s.files[which[i]])
		}
	})
}

// allLinks returns each file's links, first making those that an update left for later.
func (s *Snapshot) allLinks() []*links {
	s.completing.Do(func() {
		var waiting []int
		for i, l := range s.links {
			if l == nil {
				waiting = append(waiting, i)
			}
		}
		complete := s.links
		if len(waiting) > 0 {
			complete = slices.Clone(s.links)
			s.linkFiles(context.Background(), complete, waiting)
		}
		s.completed.Store(&complete)
	})
	return *s.completed.Load()
}

// linksSoFar is [Snapshot.allLinks] with nil for the files that still wait.
func (s *Snapshot) linksSoFar() []*links {
	if complete := s.completed.Load(); complete != nil {
		return *complete
	}
	return s.links
}
