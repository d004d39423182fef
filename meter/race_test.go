package meter_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	racers, racersEach = 4, 16
	raceLimit          = 20_500
	raceRequest        = 1000
	ledgerVariable     = "METER_TEST_LEDGER"
)

func raceOptions() meter.Options {
	start := time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	return meter.Options{Now: func() time.Time { return start }, Budget: meter.Budget{Daily: meter.Limit{Tokens: raceLimit}}}
}

func TestRacingProcessesNeverPassALimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	if shared := os.Getenv(ledgerVariable); shared != "" {
		race(t, shared)
		return
	}
	var starts []io.Closer
	var outputs []*bufio.Reader
	for range racers {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{ledgerVariable + "=" + path}
		start, err := child.StdinPipe()
		must(t, err)
		output, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		defer func() { must(t, child.Wait()) }()
		defer start.Close()
		starts, outputs = append(starts, start), append(outputs, bufio.NewReader(output))
	}
	for _, output := range outputs {
		_, err := fmt.Fscanln(output, new(string))
		must(t, err)
	}
	for _, start := range starts {
		start.Close()
	}
	granted := 0
	for _, output := range outputs {
		var n int
		_, err := fmt.Fscanln(output, &n)
		must(t, err)
		granted += n
	}
	equal(t, "granted", granted, raceLimit/raceRequest)
	s := standing(t, openMeterAt(t, path, raceOptions()), "")
	equal(t, "spent and held", s.Spent.Tokens+s.Held.Tokens, int64(granted*raceRequest))
}

// race reserves all at once when its input closes. Half the winners settle, and half exit holding.
func race(t *testing.T, path string) {
	m := openMeterAt(t, path, raceOptions())
	fmt.Println("ready")
	_, _ = io.ReadAll(os.Stdin)
	var granted atomic.Int64
	var all sync.WaitGroup
	for i := range racersEach {
		all.Go(func() {
			hold, err := m.Reserve(t.Context(), meter.Request{Labels: meter.Labels{Feature: "race"}, Input: raceRequest / 2, MaxOutput: raceRequest / 2})
			if _, refused := errors.AsType[*meter.OverBudget](err); refused {
				return
			}
			if granted.Add(1); err == nil && i%2 == 0 {
				err = hold.Settle(t.Context(), meter.Usage{Input: raceRequest})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	fmt.Println(granted.Load())
}
