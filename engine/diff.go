package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/git"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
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
	paths, err := e.differingPaths(ctx, snap, commit)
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
	for _, path := range paths {
		earlier[path] = nil
		if data, ok := contents[path]; ok {
			earlier[path] = new(textfile.Decode(data))
		}
	}
	return snap.Compare(ctx, earlier)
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

func (e *Engine) differingPaths(ctx context.Context, snap *analysis.Snapshot, commit string) (paths []string, err error) {
	for file := range snap.Files() {
		if file.Unsaved || commit == "" {
			paths = append(paths, file.Path)
		}
	}
	if commit == "" {
		return paths, nil
	}
	var untracked []byte
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = git.Run(ctx, e.Root(), "ls-files", "-z", "--others", "--exclude-standard")
		listed <- err
	}()
	tracked, err := git.Run(ctx, e.Root(), "diff", "-z", "--name-only", "--no-renames", commit, "--")
	if err := cmp.Or(err, <-listed); err != nil {
		return nil, err
	}
	for path := range strings.SplitSeq(string(tracked), "\x00") {
		if path != "" && snap.Admits(path) {
			paths = append(paths, path)
		}
	}
	for path := range strings.SplitSeq(string(untracked), "\x00") {
		if _, ok := snap.File(path); ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
