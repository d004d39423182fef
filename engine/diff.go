package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/git"
	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// diff compares a snapshot with a revision, by default HEAD. Staged, untracked and
// unsaved files count. "REV..." means the commit at which HEAD branched from REV.
func (e *Engine) diff(ctx context.Context, snap *analysis.Snapshot, revision string) (*analysis.Diff, error) {
	if e.project.GitDir == "" {
		return nil, fmt.Errorf("a diff needs git, and %s is no git repository", e.Root())
	}
	commit, err := e.baseCommit(ctx, revision)
	if err != nil {
		return nil, err
	}
	paths, unread, err := e.differingPaths(ctx, snap, commit)
	if err != nil {
		return nil, err
	}
	var contents map[string][]byte
	if commit != "" && len(paths) > 0 {
		if contents, err = git.Files(ctx, e.Root(), commit, paths, analysis.MaxFileSize); err != nil {
			return nil, err
		}
	}
	earlier := map[string]*string{}
	for _, path := range slices.Concat(paths, unread) {
		earlier[path] = nil
		if data, ok := contents[path]; ok {
			earlier[path] = new(textfile.Decode(data))
		}
	}
	diff, err := snap.Compare(ctx, earlier)
	if err != nil {
		return nil, err
	}
	diff.Changes = withoutFormerSecrets(snap, diff.Changes)
	return diff, nil
}

// withoutFormerSecrets guards the sections of text files, which are named by their own words.
func withoutFormerSecrets(snap *analysis.Snapshot, changes []analysis.Change) (kept []analysis.Change) {
	for _, c := range changes {
		if c.Former.Kind == lang.Section {
			if _, exists := snap.File(c.Symbol.Path); !exists {
				continue
			}
			c.Former.Name, c.Former.Qualified = secrets.Redact(c.Former.Name), secrets.Redact(c.Former.Qualified)
			if c.Status == analysis.Deleted {
				c.Symbol = c.Former
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// baseCommit returns no commit for a repository that has none yet.
func (e *Engine) baseCommit(ctx context.Context, revision string) (string, error) {
	revision, sinceBranching := strings.CutSuffix(cmp.Or(revision, "HEAD"), "...")
	if strings.Contains(revision, "..") {
		return "", Invalidf("%q is a range, but a diff ends at the working tree; give one revision, or REV... for where HEAD branched from it", revision)
	}
	commit, err := git.Resolve(ctx, e.Root(), revision)
	if err != nil && revision == "HEAD" {
		if out, err := git.Run(ctx, e.Root(), "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"); err == nil && len(out) == 0 {
			return "", nil
		}
	}
	if err != nil || !sinceBranching {
		return commit, err
	}
	out, err := git.Run(ctx, e.Root(), "merge-base", commit, "HEAD")
	if err != nil {
		return "", fmt.Errorf("cannot find where HEAD branched from %s: %w", revision, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// differingPaths returns the files to compare with a commit, and those that differ but must not be read.
func (e *Engine) differingPaths(ctx context.Context, snap *analysis.Snapshot, commit string) (paths, unread []string, err error) {
	for file := range snap.Files() {
		if file.Unsaved || commit == "" {
			paths = append(paths, file.Path)
		}
	}
	var untracked []byte
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = git.Run(ctx, e.Root(), "ls-files", "-z", "--others", "--exclude-standard")
		listed <- err
	}()
	listTracked := []string{"diff", "-z", "--name-only", "--no-renames", commit, "--"}
	if commit == "" {
		listTracked = []string{"ls-files", "-z"}
	}
	tracked, err := git.Run(ctx, e.Root(), listTracked[0], listTracked[1:]...)
	if err := cmp.Or(err, <-listed); err != nil {
		return nil, nil, err
	}
	isMapped := func(path string) bool { _, ok := snap.File(path); return ok }
	divide := func(list []byte, isRead func(string) bool) {
		for path := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }) {
			if isRead(path) {
				paths = append(paths, path)
			} else if !strings.HasPrefix(path, memory.SharedFolder+"/") { // those are no code, but memories
				unread = append(unread, path)
			}
		}
	}
	// A file that is gone may have been kept out by rules that have changed too.
	reruled := foldersWithChangedRules(string(tracked))
	divide(tracked, func(path string) bool {
		return isMapped(path) || snap.Admits(path) && !slices.ContainsFunc(reruled, func(folder string) bool { return isWithin(path, folder) })
	})
	divide(untracked, isMapped)
	slices.Sort(paths)
	return slices.Compact(paths), unread, nil
}

func foldersWithChangedRules(paths string) (folders []string) {
	for file := range strings.SplitSeq(paths, "\x00") {
		if name := path.Base(file); name == ".gitignore" || name == ".ctx-lspignore" {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// skippedNote names the first of a diff's files that the map leaves out.
func skippedNote(skipped []analysis.Skip, most int) string {
	var names []string
	for _, skip := range firstOf(skipped, most) {
		name := skip.Path
		if quoted := strconv.Quote(name); strings.Trim(quoted, `"`) != name {
			name = quoted
		}
		if skip.Reason != "" {
			name += " (" + skip.Reason + ")"
		}
		names = append(names, name)
	}
	return "Changed, but not read: " + listed(names, len(skipped))
}
