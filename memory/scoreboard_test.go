package memory_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

// The cases are model-labelled. Those under testdata/tuned shaped the rules and
// weights; those under testdata/heldout did not, and must not: add new ones to
// tuned, and judge a change by the held-out totals alone. Run with -v for the figures.

func rows(t *testing.T, set, name string) [][]string {
	content, err := os.ReadFile(filepath.Join("testdata", set, name+".tsv"))
	check(t, err)
	var rows [][]string
	for line := range strings.Lines(string(content)) {
		rows = append(rows, strings.Split(strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n"), "\t"))
	}
	return rows
}

type share struct{ hits, total int }

func (s *share) count(hit bool) {
	if s.total++; hit {
		s.hits++
	}
}

func (s share) require(t *testing.T, name string, least float64) {
	t.Helper()
	got := float64(s.hits) / float64(s.total)
	t.Logf("%s: %.2f (%d of %d)", name, got, s.hits, s.total)
	if !(got >= least) {
		t.Errorf("%s is below %.2f", name, least)
	}
}

// eachSet gives score a way to report a miss, which says nothing for the held-out cases.
func eachSet(t *testing.T, score func(t *testing.T, set string, miss func(...any))) {
	t.Run("tuned", func(t *testing.T) { score(t, "tuned", t.Log) })
	t.Run("heldout", func(t *testing.T) { score(t, "heldout", func(...any) {}) })
}

func TestScoreboardWrites(t *testing.T) { scoreWrites(t, "triggers") }

// These are temporary or quoted sentences, and rules that look like them.
func TestScoreboardPassingRemarks(t *testing.T) { scoreWrites(t, "passing") }

func scoreWrites(t *testing.T, cases string) {
	eachSet(t, func(t *testing.T, set string, miss func(...any)) {
		store := newStore(t)
		var precision, recall share
		for _, row := range rows(t, set, cases) {
			written, err := memory.New(store, memory.Options{Project: row[1]}).Observe(t.Context(), memory.Event{Role: memory.User, Text: row[1]})
			check(t, err)
			stored, wanted := len(written) > 0, row[0] != "none"
			if stored {
				precision.count(wanted)
			}
			if wanted {
				recall.count(stored)
			}
			if stored != wanted {
				miss(row)
			}
		}
		precision.require(t, "precision", 0.9)
		recall.require(t, "recall", 0.8)
	})
}

// A prompt must retire the memory ("yes"), at least point it out ("told"), or leave it in force ("no").
func TestScoreboardPrompts(t *testing.T) {
	eachSet(t, func(t *testing.T, set string, miss func(...any)) {
		store := newStore(t)
		var retired, told, spared, silent share
		for _, row := range rows(t, set, "prompts") {
			bank := memory.New(store, memory.Options{Project: row[1] + row[2]})
			old := write(t, bank, row[1]).Memory
			event := memory.Event{Role: memory.User, Text: row[2]}
			_, err := bank.Observe(t.Context(), event)
			check(t, err)
			disputed, err := bank.Disputed(t.Context(), event.Text)
			check(t, err)
			gone, named := get(t, bank, old.ID).Status != memory.Active, len(disputed) > 0
			if row[0] == "no" {
				spared.count(!gone)
				silent.count(!named)
			} else {
				told.count(gone || named)
			}
			if row[0] == "yes" {
				retired.count(gone)
			}
			if row[0] == "yes" && !gone || row[0] == "told" && !gone && !named || row[0] == "no" && (gone || named) {
				miss(row, "retired:", gone, "named:", named)
			}
		}
		retired.require(t, "reversals retired", 0.6)
		told.require(t, "reversals retired or pointed out", 0.75)
		spared.require(t, "other facts spared", 1)
		silent.require(t, "other facts not pointed out", 0.7)
	})
}

func TestScoreboardReversals(t *testing.T) {
	eachSet(t, func(t *testing.T, set string, miss func(...any)) {
		store := newStore(t)
		var retired, spared share
		for _, row := range rows(t, set, "supersede") {
			bank := memory.New(store, memory.Options{Project: row[1] + row[2]})
			write(t, bank, row[1])
			got, wanted := len(write(t, bank, row[2]).Superseded) > 0, row[0] == "yes"
			if wanted {
				retired.count(got)
			} else {
				spared.count(!got)
			}
			if got != wanted {
				miss(row)
			}
		}
		retired.require(t, "reversals retired", 0.75)
		spared.require(t, "other facts spared", 1)
	})
}

func TestScoreboardRecall(t *testing.T) {
	eachSet(t, func(t *testing.T, set string, miss func(...any)) {
		// What stands before the dash of a ref names its project. A query with no more than that wants nothing.
		store := newStore(t)
		bankOf := func(ref string) *memory.Bank {
			project, _, _ := strings.Cut(ref, "-")
			return memory.New(store, memory.Options{Project: project})
		}
		for _, row := range rows(t, set, "memories") {
			_, err := bankOf(row[0]).Import(t.Context(), []memory.Memory{{Ref: row[0], Text: row[1], Time: time.Unix(1e9, 0)}})
			check(t, err)
		}
		var topThree, precision, recall, listed share
		for _, row := range rows(t, set, "queries") {
			bank := bankOf(row[0])
			isWanted := func(m memory.Memory) bool { return m.Ref == row[0] }
			injected, err := bank.Relevant(t.Context(), row[1])
			check(t, err)
			for _, m := range injected {
				if precision.count(isWanted(m)); !isWanted(m) {
					miss("injected", row, m.Text)
				}
			}
			if strings.HasSuffix(row[0], "-") {
				continue
			}
			found, err := bank.Retrieve(t.Context(), memory.Query{Text: row[1]})
			check(t, err)
			for _, m := range found {
				listed.count(isWanted(m))
			}
			found = found[:min(len(found), 3)]
			topThree.count(slices.ContainsFunc(found, isWanted))
			recall.count(slices.ContainsFunc(injected, isWanted))
			if !slices.ContainsFunc(found, isWanted) {
				miss("not found", row)
			} else if !slices.ContainsFunc(injected, isWanted) {
				miss("not injected", row)
			}
		}
		topThree.require(t, "wanted in the top three", 0.8)
		listed.require(t, "recalled that were wanted", 0.45)
		precision.require(t, "injected that were wanted", 0.8)
		recall.require(t, "wanted that were injected", 0.6)
	})
}
