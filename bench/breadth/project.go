package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// A project is a copy of a corpus in a home of its own.
type project struct {
	root   string
	engine *engine.Engine
	words  inventor
	// functions lie at even steps through the code outside tests.
	functions []analysis.Symbol
}

func newProject(home, corpus string) (p *project, err error) {
	p = &project{root: filepath.Join(home, "project"), words: newInventor()}
	if out, err := exec.Command("cp", "-a", corpus, p.root).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("copying the corpus: %s", out)
	}
	// This process is one of the interfaces, so it must not see the real home either.
	path := os.Getenv("PATH")
	os.Clearenv()
	if err := errors.Join(os.Setenv("PATH", path), os.Setenv("HOME", home), os.Setenv("CTX_LSP_TOKEN", ownerToken)); err != nil {
		return nil, err
	}
	if p.engine, err = engine.Open(p.root); err != nil {
		return nil, err
	}
	for _, step := range []func() error{p.chooseFunctions, p.fillMemory, p.fillLedger, p.edit, p.settle} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *project) command(input string, args ...string) *exec.Cmd {
	command := exec.Command(*program, args...)
	if command.Dir = p.root; input != "" {
		command.Stdin = strings.NewReader(input)
	}
	return command
}

func (p *project) shell(input string, args ...string) error {
	var complaints bytes.Buffer
	command := p.command(input, args...)
	command.Stderr = &complaints
	if err := command.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &complaints)
	}
	return nil
}

func (p *project) chooseFunctions() error {
	if err := p.shell("", "index"); err != nil {
		return err
	}
	snap, err := p.engine.Snapshot(context.Background())
	if err != nil {
		return err
	}
	all := slices.DeleteFunc(slices.Collect(snap.Symbols()), func(s analysis.Symbol) bool {
		return !s.Kind.IsCallable() || s.Test || s.Generated || s.EndLine-s.Line < 8
	})
	const count = 101
	if len(all) < count {
		return fmt.Errorf("the corpus has fewer than %d functions", count)
	}
	for i := range count {
		p.functions = append(p.functions, all[i*len(all)/count])
	}
	return nil
}

// function goes through the sample in strides, so that a few calls already span the project.
func (p *project) function(n int) analysis.Symbol { return p.functions[(n+1)*37%len(p.functions)] }

// fillMemory makes one memory in twenty about a function.
func (p *project) fillMemory() error {
	var rows bytes.Buffer
	start := time.Now().Add(-time.Duration(*memories) * 5 * time.Minute)
	for i := range *memories {
		text := p.words.fact()
		if i%20 == 0 {
			text = fmt.Sprintf("In `%s`: %s", p.function(i/20).Qualified, text)
		}
		row := map[string]any{"text": text, "session": strconv.Itoa(i / 8), "time": start.Add(time.Duration(i) * 5 * time.Minute)}
		if err := json.NewEncoder(&rows).Encode(row); err != nil {
			return err
		}
	}
	begun := time.Now()
	err := p.shell(rows.String(), "memory", "import", "-")
	fmt.Printf("Importing %d memories took %s ms.\n\n", *memories, milliseconds(time.Since(begun)))
	return err
}

func (p *project) fillLedger() error {
	ctx, random := context.Background(), p.words.random
	m, err := p.engine.Meter(ctx)
	if err != nil {
		return err
	}
	records := make([]meter.Record, *requests)
	step := 365 * 24 * time.Hour / time.Duration(max(len(records), 1))
	for i := range records {
		session := i/100 + random.IntN(4)
		records[i].Time = time.Now().Add(-time.Duration(len(records)-i) * step)
		records[i].Usage = meter.Usage{Input: random.Int64N(2000), CacheRead: random.Int64N(150_000), Output: random.Int64N(2000)}
		records[i].Labels = meter.Labels{
			Session: strconv.Itoa(session), Project: fmt.Sprint("project", session%40), Agent: "claude",
			Feature: p.words.pick("explore edit test review"), Model: p.words.pick("claude-sonnet-4-6 gpt-5.2"),
		}
	}
	for batch := range slices.Chunk(records, 50_000) {
		if err := m.Add(ctx, batch...); err != nil {
			return err
		}
	}
	return p.shell("", "budget", "set", "daily", "100000usd")
}

// edit repeats a line in three functions, so that there is a diff.
func (p *project) edit() error {
	for n := range 3 {
		s := p.function(50 + n)
		path := filepath.Join(p.root, s.Path)
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		lines := bytes.SplitAfter(text, []byte("\n"))
		if err := os.WriteFile(path, bytes.Join(slices.Insert(lines, s.EndLine-2, lines[s.EndLine-2]), nil), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// settle waits, since files saved a moment ago are rightly read again, and lets git notice that they were copied.
func (p *project) settle() error {
	time.Sleep(2 * time.Second)
	return errors.Join(exec.Command("git", "-C", p.root, "status").Run(), p.shell("", "index"))
}
