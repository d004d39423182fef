package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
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
	if len(diff.Skipped) > 0 {
		const budgetPerName = 300 // notes get a tenth of a pack, and one that is too long is dropped
		in.Notes = append(in.Notes, skippedNote(diff.Skipped, min(max(in.Budget/budgetPerName, 1), maxNoted)))
	} else if len(diff.Changes) == 0 {
		in.Notes = append(in.Notes, fmt.Sprintf("No code differs from %s.", cmp.Or(revision, "HEAD")))
	}
	if len(diff.Changes) == 0 {
		return nil
	}
	changes := slices.Clone(diff.Changes)
	slices.SortStableFunc(changes, func(a, b analysis.Change) int { return reviewOrder(a) - reviewOrder(b) })
	moves := movedFiles(changes)
	deleted, renamed := describeGone(changes, moves)
	if err := addHunks(in, snap, diff, changes, moves); err != nil {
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
	in.Uses = append(in.Uses, usesThroughAliases(snap, impact)...)
	var tests []string
	for _, test := range impact.Tests {
		if test.Guessed {
			test.Qualified += " (guessed)"
		}
		tests = append(tests, test.Qualified)
	}
	in.Notes = slices.Concat(in.Notes, noteOf("Deleted", deleted), noteOf("Renamed or moved", renamed), noteOf("Tests to run", tests))
	return nil
}

// usesThroughAliases returns the code that takes a type in whose alias a changed symbol
// stands. It is that symbol's real user, as a route is of Annotated[User, Depends(f)].
func usesThroughAliases(snap *analysis.Snapshot, impact *analysis.Impact) (uses []pack.Use) {
	var aliases []analysis.SymbolID
	for _, r := range impact.Reached {
		if r.Depth == 1 && !r.Guessed && (r.Kind == lang.Variable || r.Kind == lang.Constant) {
			aliases = append(aliases, r.ID)
		}
	}
	if len(aliases) == 0 {
		return nil
	}
	for _, e := range snap.UsedBy(aliases...) {
		if e.Kind == analysis.Consumes && len(uses) < maxNoted {
			uses = append(uses, pack.Use{Symbol: snap.Symbol(e.From), Line: e.Line, Reason: "uses the change through " + snap.Symbol(e.To).Qualified})
		}
	}
	return uses
}

// describeGone names what was deleted, and what was renamed or moved other than with its file.
func describeGone(changes []analysis.Change, moves map[string]string) (deleted, renamed []string) {
	name := func(s analysis.Symbol) string { return fmt.Sprintf("%s (%s)", s.Qualified, s.Path) }
	for _, c := range changes {
		movedTo, isFile := moves[c.Former.Path], c.Former.Kind == lang.File
		switch {
		case isFile && movedTo != "":
			renamed = append(renamed, c.Former.Path+" is now "+movedTo)
		case isFile && c.Status == analysis.Deleted:
			deleted = append(deleted, c.Former.Path)
		case c.Former.Kind == lang.Section || c.Status == analysis.Moved && movedTo == c.Symbol.Path:
		case c.Status == analysis.Deleted:
			deleted = append(deleted, name(c.Former))
		case c.Status == analysis.Renamed || c.Status == analysis.Moved:
			renamed = append(renamed, name(c.Former)+" is now "+name(c.Symbol))
		}
	}
	return deleted, renamed
}

// movedFiles maps former paths to present ones. A file that was edited on the way
// shows as deleted and added, and is known by a symbol that went along.
func movedFiles(changes []analysis.Change) map[string]string {
	moves, unpaired := map[string]string{}, map[string]analysis.Status{}
	for _, c := range changes {
		if c.Symbol.Kind == lang.File && c.Former.Path != c.Symbol.Path {
			moves[c.Former.Path] = c.Symbol.Path
		} else if c.Symbol.Kind == lang.File {
			unpaired[c.Symbol.Path] = c.Status
		}
	}
	for _, c := range changes {
		if from, to := c.Former.Path, c.Symbol.Path; unpaired[from] == analysis.Deleted && unpaired[to] == analysis.Added {
			moves[from], unpaired[from], unpaired[to] = to, "", ""
		}
	}
	return moves
}

// addHunks adds the changed lines, file by file, and the symbols that changed though their lines did not.
func addHunks(in *pack.Input, snap *analysis.Snapshot, diff *analysis.Diff, changes []analysis.Change, moves map[string]string) error {
	former, hunks := map[string]string{}, map[string][]analysis.Hunk{}
	for from, to := range moves {
		former[to], hunks[from] = from, nil
	}
	for _, c := range changes {
		if len(in.Changes) >= maxReviewed {
			break
		}
		path := c.Symbol.Path
		if _, exists := snap.File(path); !exists && !snap.IsSource(path) {
			continue // Settings are often moved out of sight because of what they hold.
		}
		if _, done := hunks[path]; !done {
			found, err := diff.Hunks(cmp.Or(former[path], path), path)
			if hunks[path] = found; err != nil {
				return err
			}
			for _, hunk := range firstOf(found, maxReviewed) {
				if len(hunk.Removed) > 0 { // A change may well be the one that takes a key out.
					hunk.Removed = strings.Split(secrets.Redact(strings.Join(hunk.Removed, "\n")), "\n")
				}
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
