package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
)

const (
	// maxReviewed bounds the changes that a review pack starts from. No budget holds more.
	maxReviewed = 400
	// maxNoted bounds each list of names in a review pack's notes.
	maxNoted = 12
)

// addDiff makes a pack start from what has changed since a revision.
func (e *Engine) addDiff(ctx context.Context, in *pack.Input, snap *analysis.Snapshot, revision string) error {
	diff, err := e.diff(ctx, snap, revision)
	if err != nil {
		return err
	}
	if len(diff.Changes) == 0 {
		in.Notes = append(in.Notes, fmt.Sprintf("No code differs from %s.", cmp.Or(revision, "HEAD")))
		return nil
	}
	changes := slices.Clone(diff.Changes)
	slices.SortStableFunc(changes, func(a, b analysis.Change) int { return reviewOrder(a) - reviewOrder(b) })
	var deleted, renamed []string
	for _, c := range changes {
		switch {
		case c.Former.Kind == lang.Section: // its lines say it all
		case c.Status == analysis.Deleted:
			deleted = append(deleted, fmt.Sprintf("%s (%s)", c.Former.Qualified, c.Former.Path))
		case c.Status == analysis.Renamed || c.Status == analysis.Moved:
			renamed = append(renamed, fmt.Sprintf("%s (%s) is now %s (%s)", c.Former.Qualified, c.Former.Path, c.Symbol.Qualified, c.Symbol.Path))
		}
	}
	if err := addHunks(in, diff, changes); err != nil {
		return err
	}
	impact := diff.Impact(1)
	for _, r := range impact.Reached {
		// The map no longer links these, and they are what a review must not miss.
		if r.Depth == 1 && !r.Gone && r.Via < len(diff.Changes) {
			if c := diff.Changes[r.Via]; c.Status == analysis.Deleted || c.Status == analysis.Renamed || c.Status == analysis.Moved {
				in.Uses = append(in.Uses, pack.Use{Symbol: r.Symbol, Line: r.UseLine, Reason: fmt.Sprintf("used %s, which was %s", c.Former.Qualified, c.Status)})
			}
		}
	}
	var tests []string
	for _, test := range impact.Tests {
		tests = append(tests, test.Qualified)
	}
	in.Notes = slices.Concat(in.Notes, noteOf("Deleted", deleted), noteOf("Renamed or moved", renamed), noteOf("Tests to run", tests))
	return nil
}

// addHunks adds the changed lines, file by file, and the symbols that changed though their lines did not.
func addHunks(in *pack.Input, diff *analysis.Diff, changes []analysis.Change) error {
	formerPaths, hunks := map[string]string{}, map[string][]analysis.Hunk{}
	for _, c := range changes {
		if c.Symbol.Kind == lang.File {
			formerPaths[c.Symbol.Path] = c.Former.Path
		}
	}
	for _, c := range changes {
		if len(in.Changes) >= maxReviewed {
			break
		}
		path := c.Symbol.Path
		if _, done := hunks[path]; !done {
			found, err := diff.Hunks(cmp.Or(formerPaths[path], path), path)
			if hunks[path] = found; err != nil {
				return err
			}
			for _, hunk := range firstOf(found, maxReviewed) {
				in.Changes = append(in.Changes, pack.Change{Path: path, Hunk: hunk})
			}
		}
		touches := func(h analysis.Hunk) bool {
			return h.FirstLine <= c.Symbol.EndLine+1 && c.Symbol.StartLine-1 <= h.LastLine
		}
		if c.Status == analysis.Modified && !slices.ContainsFunc(hunks[path], touches) {
			in.Uses = append(in.Uses, pack.Use{Symbol: c.Symbol, Line: c.Symbol.Line, Reason: "a name in it now means something else"})
		}
	}
	return nil
}

// reviewOrder puts the product's code before its tests, and those before documents and generated code.
func reviewOrder(c analysis.Change) int {
	switch {
	case c.Symbol.Generated:
		return 3
	case c.Symbol.Kind == lang.Section || c.Status == analysis.Commented:
		return 2
	case c.Symbol.Test:
		return 1
	}
	return 0
}

func noteOf(label string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{label + ": " + listed(firstOf(names, maxNoted), len(names))}
}
