// Package agentlog imports the usage that Claude Code, Codex, Gemini CLI and
// OpenCode have logged. It reads only what is new, and counts a request once
// however often it was streamed, forked, resumed, moved or compressed.
package agentlog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// batchRecords bounds how long an import holds the ledger's lock, and its memory.
	batchRecords = 8192
	// fewLogs have their bookmarks looked up one by one, which beats reading them all.
	fewLogs = 64
)

// Options say what to import.
type Options struct {
	// Locations are usually those that [Locations] returns.
	Locations []Location
	// ChangedSince leaves older logs for a later import.
	ChangedSince time.Time
	// ProjectOf names the project that a folder belongs to. By default it is the folder.
	ProjectOf func(dir string) string
}

// Summary describes the logs that an import found, read now or before.
type Summary struct {
	Files int `json:"files"`
	// Changed is how many of them had anything new.
	Changed int `json:"changed"`
	// UnreadableLines are torn or damaged, and UnknownLines of a kind that this version does not know.
	UnreadableLines int64 `json:"unreadable_lines"`
	UnknownLines    int64 `json:"unknown_lines"`
	// Damaged names the first few logs that have unreadable lines.
	Damaged []string `json:"damaged,omitempty"`
	// Problems are the files and folders that could not be read.
	Problems []string `json:"problems,omitempty"`
}

const maxNamed = 20

// Import brings the ledger up to date with the logs. A bad line or file is noted
// in the summary and stops nothing. If ctx ends first, what was read is kept,
// and the next import goes on from there.
func Import(ctx context.Context, m *meter.Meter, options Options) (Summary, error) {
	host, _ := os.Hostname() // A ledger may be shared, but logs are not.
	job := importer{meter: m, options: options, projects: map[string]string{}, stamps: "stamps " + host, states: "states " + host}
	job.batch.Bookmarks = map[string]map[string][]byte{job.stamps: {}, job.states: {}}
	changed, err := job.plan(ctx)
	if err != nil {
		return job.summary, err
	}
	if len(changed) > fewLogs {
		job.batch.Records = make([]meter.Record, 0, batchRecords+batchRecords/4)
	}
	readCtx, stop := context.WithCancel(ctx)
	defer stop()
	for r := range readInOrder(readCtx, changed) {
		if err == nil {
			if err = job.take(ctx, r); err != nil {
				stop()
			}
		}
	}
	if err == nil {
		err = job.flush(ctx)
	}
	if err == nil && job.summary.Changed < len(changed) {
		err = ctx.Err()
	}
	return job.summary, err
}

type importer struct {
	meter    *meter.Meter
	options  Options
	batch    meter.Batch
	summary  Summary
	projects map[string]string
	// Each log has a bookmark in two lists: whole in states, and in stamps without its
	// state, which is all it takes to see that the log has not changed.
	stamps, states string
}

// plan returns the logs that have changed, each with its bookmark.
func (job *importer) plan(ctx context.Context) ([]reading, error) {
	files, problems := list(job.options.Locations)
	if since := job.options.ChangedSince; !since.IsZero() {
		files = slices.DeleteFunc(files, func(f logFile) bool { return f.modified < since.UnixNano() })
	}
	job.summary.Files, job.summary.Problems = len(files), problems
	if len(files) == 0 {
		return nil, nil
	}
	var wanted []string
	if len(files) <= fewLogs || !job.options.ChangedSince.IsZero() {
		wanted = pathsOf(files)
	}
	stamps, err := job.meter.Bookmarks(ctx, job.stamps, wanted...)
	if err != nil {
		return nil, err
	}
	isFirst := len(stamps) == 0
	files = slices.DeleteFunc(files, func(file logFile) bool {
		stamp := decodeBookmark(stamps[file.path])
		delete(stamps, file.path)
		unchanged := stamp.size == file.size && stamp.modified == file.modified
		if unchanged {
			job.summary.add(file, stamp)
		}
		return unchanged
	})
	for path := range stamps { // These logs are gone.
		within := func(l Location) bool { return strings.HasPrefix(path, l.Path) }
		if len(problems) == 0 && slices.ContainsFunc(job.options.Locations, within) {
			job.batch.Bookmarks[job.stamps][path], job.batch.Bookmarks[job.states][path] = nil, nil
		}
	}
	var states map[string][]byte
	if len(files) > 0 && !isFirst {
		if states, err = job.meter.Bookmarks(ctx, job.states, pathsOf(files)...); err != nil {
			return nil, err
		}
	}
	changed := make([]reading, len(files))
	for i, file := range files {
		changed[i] = reading{file: file, mark: decodeBookmark(states[file.path])}
	}
	return changed, nil
}

func pathsOf(files []logFile) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.path
	}
	return paths
}

// readInOrder reads logs on every processor, and yields them in the order given.
func readInOrder(ctx context.Context, logs []reading) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		type task struct {
			log    reading
			result chan reading
		}
		const readAhead = 256 // enough to keep reading while a batch is saved
		tasks, results := make(chan task, readAhead), make(chan chan reading, readAhead)
		var workers sync.WaitGroup
		defer workers.Wait()
		workers.Go(func() {
			defer close(tasks)
			defer close(results)
			for _, log := range logs {
				if ctx.Err() != nil {
					return
				}
				t := task{log, make(chan reading, 1)}
				tasks <- t
				results <- t.result
			}
		})
		for range min(runtime.GOMAXPROCS(0), len(logs)) {
			workers.Go(func() {
				var reader logReader
				for t := range tasks {
					if t.log.err = ctx.Err(); t.log.err == nil {
						t.log = reader.read(ctx, t.log.file, t.log.mark)
					}
					t.result <- t.log
				}
			})
		}
		wanted := true
		for result := range results {
			r := <-result
			wanted = wanted && yield(r)
		}
	}
}

func (job *importer) take(ctx context.Context, r reading) error {
	if ctx.Err() == nil || r.err == nil {
		job.summary.Changed++
	}
	if r.err != nil && ctx.Err() == nil && !errors.Is(r.err, fs.ErrNotExist) {
		if cause, ok := errors.AsType[*fs.PathError](r.err); ok {
			r.err = cause.Err
		}
		job.summary.Problems = append(job.summary.Problems, fmt.Sprintf("%s: %v", r.file.path, r.err))
	}
	job.summary.add(r.file, r.mark)
	if r.err != nil && len(r.records) == 0 {
		return nil
	}
	for i := range r.records {
		r.records[i].Project = job.projectOf(r.records[i].Project)
	}
	job.batch.Records = append(job.batch.Records, r.records...)
	job.batch.Bookmarks[job.states][r.file.path] = r.mark.encode()
	r.mark.state = nil
	job.batch.Bookmarks[job.stamps][r.file.path] = r.mark.encode()
	if len(job.batch.Records) < batchRecords {
		return nil
	}
	return job.flush(ctx)
}

func (job *importer) flush(ctx context.Context) error {
	if len(job.batch.Bookmarks[job.stamps]) == 0 {
		return nil
	}
	err := job.meter.Import(context.WithoutCancel(ctx), job.batch)
	job.batch.Records = job.batch.Records[:0]
	for _, bookmarks := range job.batch.Bookmarks {
		clear(bookmarks)
	}
	return err
}

func (job *importer) projectOf(dir string) string {
	if dir == "" || job.options.ProjectOf == nil {
		return dir
	}
	project, known := job.projects[dir]
	if !known {
		project = job.options.ProjectOf(dir)
		job.projects[dir] = project
	}
	return project
}

func (s *Summary) add(file logFile, mark bookmark) {
	s.UnreadableLines += mark.unreadable + mark.torn
	s.UnknownLines += mark.unknown
	if mark.unreadable+mark.torn > 0 && len(s.Damaged) < maxNamed {
		s.Damaged = append(s.Damaged, file.path)
	}
}
