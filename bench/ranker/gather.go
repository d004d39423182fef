//go:build training

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

type task struct {
	ID, Repo, Tree, Task string
	Gold                 []hunk
}

type hunk struct {
	Path       string
	Start, End int
}

func readTasks(file string) (tasks []task, err error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	for decoder := json.NewDecoder(f); decoder.More(); {
		var t task
		if err := decoder.Decode(&t); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// treesPerCache is how many trees in a row share parsed files. A cache keeps only a few trees' worth.
const treesPerCache = 10

// eachTask visits every task with a snapshot of its tree, several at once.
func eachTask(tasks []task, cache string, visit func(i int, snap *analysis.Snapshot) error) error {
	var trees []string
	users := map[string][]int{}
	for i, t := range tasks {
		if users[t.Tree] = append(users[t.Tree], i); len(users[t.Tree]) == 1 {
			trees = append(trees, t.Tree)
		}
	}
	groups := slices.Collect(slices.Chunk(trees, treesPerCache))
	failures := make([]error, len(groups))
	parallel.For(len(groups), func(g int) {
		options := analysis.Options{Repository: "all"}
		if cache != "" {
			options.CacheDir = filepath.Join(cache, filepath.Base(groups[g][0]))
		}
		for _, tree := range groups[g] {
			failures[g] = errors.Join(failures[g], visitTree(tree, options, users[tree], visit))
		}
	})
	return errors.Join(failures...)
}

func visitTree(tree string, options analysis.Options, tasks []int, visit func(int, *analysis.Snapshot) error) error {
	m, err := analysis.Open(tree, options)
	if err != nil {
		return err
	}
	defer m.Close()
	snap, err := m.Snapshot(context.Background())
	for _, i := range tasks {
		if err == nil {
			err = visit(i, snap)
		}
	}
	return err
}

// gather returns each task's choice among files, and among the passages of each file that it edits.
func gather(tasks []task, cache string) (files, passages []choice, err error) {
	var repos []string
	for _, t := range tasks {
		if !slices.Contains(repos, t.Repo) {
			repos = append(repos, t.Repo)
		}
	}
	files, byTask := make([]choice, len(tasks)), make([][]choice, len(tasks))
	err = eachTask(tasks, cache, func(i int, snap *analysis.Snapshot) error {
		evidence, err := snap.Evidence(tasks[i].Task)
		files[i], byTask[i] = tasks[i].choices(evidence, slices.Index(repos, tasks[i].Repo))
		return err
	})
	return files, slices.Concat(byTask...), err
}

// Long messages are rare in history, but most like the bug reports that people paste.
const (
	longWords  = 30
	longWeight = 2
)

func (t task) choices(evidence []*rank.File, repo int) (files choice, passages []choice) {
	share := 1 / float64(len(t.Gold))
	if len(strings.Fields(t.Task)) >= longWords {
		share *= longWeight
	}
	files.repo = repo
	for _, f := range evidence {
		if f.Prior != 0 {
			continue // no task edits tests or documents, so their weight is set by hand
		}
		hunks := slices.DeleteFunc(slices.Clone(t.Gold), func(h hunk) bool { return h.Path != f.Path })
		files.options, files.truth = append(files.options, slices.Clone(f.Signals[:])), append(files.truth, share*float64(len(hunks)))
		if len(hunks) > 0 {
			passages = append(passages, passageChoice(f, hunks, share, repo))
		}
	}
	return files, passages
}

// passageChoice divides each hunk's share among the passages that it touches.
func passageChoice(f *rank.File, hunks []hunk, share float64, repo int) choice {
	c := choice{repo: repo, truth: make([]float64, len(f.Passages))}
	for i := range f.Passages {
		p := &f.Passages[i]
		c.options = append(c.options, p.Signals[:])
		for _, h := range hunks {
			overlap := max(min(h.End, p.Last)-max(h.Start, p.First)+1, 0)
			c.truth[i] += share * float64(overlap) / float64(h.End-h.Start+1)
		}
	}
	return c
}
