package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

func (p *tree) cacheFiles() []string {
	files, _ := filepath.Glob(filepath.Join(p.options.CacheDir, "maps", "*", "*"))
	return files
}

func TestADamagedCacheHeals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	damages := map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(data []byte) []byte { return data[:random.IntN(len(data))] },
		"garbled": func(data []byte) []byte {
			data[random.IntN(len(data))]++
			data[random.IntN(64)]++
			return data
		},
	}
	for name, damage := range damages {
		for round := range 10 {
			p := newTree(t, chain)
			p.snapshot()
			p.reopen()
			file := pick(random, p.cacheFiles())
			data, err := os.ReadFile(file)
			p.must(err)
			p.must(os.WriteFile(file, damage(data), 0o600))
			p.checkEqualsRebuilt(p.snapshot(), nil, fmt.Sprint(name, " ", round))
			p.reopen()
			if work := p.snapshot().Work(); work != (analysis.Work{}) {
				t.Fatalf("%s %d: the run after that still took %+v", name, round, work)
			}
		}
	}
}

func TestACacheThatCannotBeWrittenOnlyCostsTime(t *testing.T) {
	p := newTree(t, chain)
	p.options.CacheDir = p.abs("a.py") // a file, which stops root too
	p.reopen()
	p.checkEqualsRebuilt(p.snapshot(), nil, "nothing")
	if p.Save() == nil {
		t.Error("saving reported no error")
	}
}

func TestProcessesShareACacheWithoutLocks(t *testing.T) {
	p := newTree(t, chain)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for round := range 15 {
				file, name := fmt.Sprintf("w%d.py", writer), fmt.Sprintf("f%d_%d", writer, round)
				if err := os.WriteFile(p.abs(file), []byte("def "+name+"(): ...\n"), 0o644); err != nil {
					t.Error(err)
				}
				m, _ := analysis.Open(p.root, p.options)
				if snapshot, err := m.Snapshot(t.Context()); err != nil || len(snapshot.Named(name)) != 1 {
					t.Errorf("%s is missing: %v", name, err)
				}
				_ = m.Close()
			}
		})
	}
	writers.Wait()
	p.checkEqualsRebuilt(p.snapshot(), nil, "racing writers")
	if files := p.cacheFiles(); len(files) > 16 {
		t.Errorf("60 saves left %d files", len(files))
	}
}
