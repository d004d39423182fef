// Package walk lists the files of a project that are worth reading, and says
// why it leaves out the rest. It follows no link and runs no program.
package walk

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// MaxFiles is the size from which a folder is taken for something other than one project.
const MaxFiles = 200_000

// A File is a file to read.
type File struct {
	Path  string
	Stamp Stamp
}

// A Skip is a file, or a folder with a final slash, that is left out.
type Skip struct {
	Path   string
	Reason Reason
}

// A Tree is the result of a walk, sorted by path.
type Tree struct {
	Files   []File
	Skipped []Skip

	// sources are the folders and ignore files that decided what is listed, as they were before they were read.
	sources     []source
	ignoreFiles []string
	started     time.Time
}

// A Walker walks one project.
type Walker struct {
	Root string
	// IgnoreFiles lists the files with further rules for the whole tree, weakest first. It may be nil.
	IgnoreFiles func() []string
}

func (w Walker) ignoreFiles() []string {
	if w.IgnoreFiles == nil {
		return nil
	}
	return w.IgnoreFiles()
}

type walk struct {
	Walker
	ctx     context.Context
	helpers chan struct{}
	running sync.WaitGroup
	count   atomic.Int64

	mu   sync.Mutex
	tree Tree
	err  error
}

// Walk lists the tree. Given an earlier walk, it reads no folder unless one has changed.
func (w Walker) Walk(ctx context.Context, earlier *Tree) (*Tree, error) {
	ignoreFiles := w.ignoreFiles()
	if earlier != nil && slices.Equal(ignoreFiles, earlier.ignoreFiles) {
		if tree := w.restamp(earlier); tree != nil {
			return tree, nil
		}
	}
	if _, err := os.Stat(w.Root); err != nil {
		return nil, err
	}
	run := &walk{Walker: w, ctx: ctx, helpers: make(chan struct{}, runtime.GOMAXPROCS(0)), tree: Tree{ignoreFiles: ignoreFiles, started: time.Now()}}
	for _, file := range ignoreFiles {
		run.tree.sources = append(run.tree.sources, sourceAt(file))
	}
	rules, err := rootRules(ignoreFiles)
	if err != nil {
		return nil, err
	}
	run.folder("", rules)
	run.running.Wait()
	if run.err != nil {
		return nil, run.err
	}
	if run.count.Load() > MaxFiles {
		return nil, fmt.Errorf("%s holds over %d files; run this inside one project, or list folders to leave out in %s",
			w.Root, MaxFiles, OwnIgnoreFile)
	}
	slices.SortFunc(run.tree.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(run.tree.Skipped, func(a, b Skip) int { return strings.Compare(a.Path, b.Path) })
	return &run.tree, ctx.Err()
}

// folder lists a folder, whose path is empty or ends in a slash.
func (w *walk) folder(dir string, rules *rules) {
	if w.ctx.Err() != nil || w.count.Load() > MaxFiles {
		return
	}
	var found Tree
	entries, rules, reason, err := w.enter(dir, rules, func(path string) { found.sources = append(found.sources, sourceAt(path)) })
	found.Files = make([]File, 0, len(entries))
	if reason != Kept {
		found.Skipped = append(found.Skipped, Skip{dir, reason})
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		path := dir + entry.Name()
		reason := reasonToSkip(path, entry.Type(), rules)
		switch {
		case entry.IsDir() && reason == Kept:
			w.descend(path+"/", rules)
		case entry.IsDir():
			found.Skipped = append(found.Skipped, Skip{path + "/", reason})
		case reason != Kept:
			found.Skipped = append(found.Skipped, Skip{path, reason})
		default:
			if stamp, ok := w.Stat(path); ok {
				found.Files = append(found.Files, File{path, stamp})
			}
		}
	}
	w.count.Add(int64(len(entries)))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, err)
	w.tree.Files = append(w.tree.Files, found.Files...)
	w.tree.Skipped = append(w.tree.Skipped, found.Skipped...)
	w.tree.sources = append(w.tree.sources, found.sources...)
}

func (w *walk) descend(dir string, rules *rules) {
	select {
	case w.helpers <- struct{}{}:
		w.running.Go(func() {
			w.folder(dir, rules)
			<-w.helpers
		})
	default:
		w.folder(dir, rules)
	}
}

// enter returns a folder's entries and the rules that hold in it, or a reason to stay out.
// It announces each path before it reads it.
func (w Walker) enter(dir string, outer *rules, announce func(path string)) ([]fs.DirEntry, *rules, Reason, error) {
	announce(w.abs(dir))
	entries, err := os.ReadDir(w.abs(dir))
	if err != nil {
		return nil, outer, Unreadable, nil
	}
	rules := outer
	var ignoreFiles []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".gitignore" && entry.Type().IsRegular():
			ignoreFiles = slices.Insert(ignoreFiles, 0, name)
		case name == OwnIgnoreFile && entry.Type().IsRegular():
			ignoreFiles = append(ignoreFiles, name)
		case dir == "":
		case name == ".git":
			return nil, outer, OtherProject, nil
		case name == "pyvenv.cfg" || name == "conda-meta" || name == "CACHEDIR.TAG":
			return nil, outer, Dependency, nil
		}
	}
	for _, name := range ignoreFiles {
		announce(w.abs(dir + name))
		if rules, err = rules.with(dir, w.abs(dir+name)); err != nil {
			return nil, outer, TooLarge, err
		}
	}
	return entries, rules, Kept, nil
}

func rootRules(files []string) (rules *rules, err error) {
	for _, file := range files {
		if rules, err = rules.with("", file); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// Admits reports whether a walk would list a regular file at this path, which need not exist.
func (w Walker) Admits(path string) bool {
	if !fs.ValidPath(path) || slices.Contains(strings.Split(path, "/"), ".git") {
		return false
	}
	rules, err := rootRules(w.ignoreFiles())
	if err != nil {
		return false
	}
	for dir := ""; ; {
		var reason Reason
		if _, rules, reason, err = w.enter(dir, rules, func(string) {}); err != nil || reason != Kept && reason != Unreadable {
			return false
		}
		name, _, isFolder := strings.Cut(path[len(dir):], "/")
		var mode fs.FileMode
		if info, err := os.Lstat(w.abs(dir + name)); err == nil {
			mode = info.Mode().Type()
		} else if isFolder {
			mode = fs.ModeDir
		}
		if reasonToSkip(dir+name, mode, rules) != Kept {
			return false
		}
		if !isFolder {
			return !mode.IsDir()
		}
		dir += name + "/"
	}
}

func (w Walker) abs(path string) string {
	return w.Root + string(filepath.Separator) + filepath.FromSlash(path)
}
