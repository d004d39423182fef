package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// maxGiven bounds the list of a session whose turns no hook ends.
	maxGiven = 100
	// maxEvidence is how much of a reply or an edit is searched for a memory's words.
	maxEvidence = 32 << 10
)

// give notes that a session was sent a memory. Rules are not judged: an obeyed one leaves no trace.
func give(state *session.State, m memory.Memory, prompt string) {
	state.Held.Hold(m.ID)
	if m.Kind == memory.Rule || len(state.Given) >= maxGiven {
		return
	}
	asked := termHashes(prompt)
	given := session.Given{ID: m.ID, Tokens: tokenest.Of(quote(m))}
	given.Terms = slices.DeleteFunc(termHashes(m.Statement()), func(term uint32) bool { return slices.Contains(asked, term) })
	state.Given = append(state.Given, given)
}

func termHashes(text string) (hashes []uint32) {
	for _, term := range terms.Of(termtext.Clip(text, maxEvidence)) {
		hashes = append(hashes, uint32(xxh3.HashString(term)))
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// noteUse marks the memories that a reply or an edit cites, or whose own words it takes up.
func noteUse(state *session.State, text string) {
	if !slices.ContainsFunc(state.Given, func(g session.Given) bool { return !g.Used }) {
		return
	}
	written := termHashes(text)
	for i := range state.Given {
		given, shared := &state.Given[i], 0
		for _, term := range given.Terms {
			if _, found := slices.BinarySearch(written, term); found {
				shared++
			}
		}
		// A third of its words, but at least two where it has two, and never more than five.
		needed := min(max((len(given.Terms)+2)/3, min(len(given.Terms), 2), 1), 5)
		given.Used = given.Used || shared >= needed || strings.Contains(text, given.ID)
	}
}

// MemoryUse counts the memories, rules apart, that hooks saw given to agents.
type MemoryUse struct {
	Given int64 `json:"given"`
	// Unused left no trace in the reply or the edits of their turn.
	Unused       int64   `json:"unused"`
	UnusedShare  float64 `json:"unused_share"`
	UnusedTokens int64   `json:"unused_tokens"`
}

// String says it in a sentence.
func (u *MemoryUse) String() string {
	return fmt.Sprintf("Agents were given a memory %s; %.0f%% left no trace in a reply or an edit (%s tokens).",
		plural.Of(int(u.Given), "time"), 100*u.UnusedShare, meter.FormatTokens(u.UnusedTokens))
}

func (e *Engine) useLog(ctx context.Context) (*db.File, error) {
	return e.uses.get(func() (*db.File, error) {
		database, err := db.Open(ctx, e.localDatabase(), db.Schema{Component: "memory_use", Migrations: []string{
			`CREATE TABLE memory_use (time INTEGER NOT NULL, project TEXT NOT NULL, session TEXT NOT NULL,
				given INTEGER NOT NULL, unused INTEGER NOT NULL, unused_tokens INTEGER NOT NULL)`,
		}})
		if err == nil {
			e.onClose(database.Close)
		}
		return database, err
	})
}

// settleUse records, at the end of a turn, which of its memories were used.
func (e *Engine) settleUse(ctx context.Context, sessionID string, given []session.Given) error {
	if len(given) == 0 {
		return nil
	}
	use, used := MemoryUse{Given: int64(len(given))}, map[string]bool{}
	for _, g := range given {
		if used[g.ID] = g.Used; !g.Used {
			use.Unused, use.UnusedTokens = use.Unused+1, use.UnusedTokens+int64(g.Tokens)
		}
	}
	bank, bankErr := e.Memory(ctx)
	if bankErr == nil {
		bank.RecordUse(ctx, used)
	}
	log, err := e.useLog(ctx)
	if err == nil {
		row := []any{time.Now().Unix(), e.label(), sessionID, use.Given, use.Unused, use.UnusedTokens}
		err = log.Transact(ctx, db.Write, func(tx db.Tx) error { return tx.Exec(`INSERT INTO memory_use VALUES (?, ?, ?, ?, ?, ?)`, row...) })
	}
	return errors.Join(bankErr, err)
}

// memoryUse returns nil if nothing was given, or the filter asks for what is not recorded.
func (e *Engine) memoryUse(ctx context.Context, filter meter.Filter) *MemoryUse {
	where := filter.Where
	_, noDatabase := os.Stat(e.localDatabase())
	if noDatabase != nil || where != (meter.Labels{Project: where.Project, Session: where.Session}) {
		return nil
	}
	until := int64(math.MaxInt64)
	if !filter.Until.IsZero() {
		until = filter.Until.Unix()
	}
	var use MemoryUse
	log, err := e.useLog(ctx)
	if err == nil {
		const query = `SELECT coalesce(sum(given), 0), coalesce(sum(unused), 0), coalesce(sum(unused_tokens), 0)
			FROM memory_use WHERE time >= ? AND time < ? AND ? IN ('', project) AND ? IN ('', session)`
		args, sums := []any{filter.Since.Unix(), until, where.Project, where.Session}, []any{&use.Given, &use.Unused, &use.UnusedTokens}
		err = log.Transact(ctx, db.Read, func(tx db.Tx) error { return tx.Each(query, args, sums, func() error { return nil }) })
	}
	if err != nil || use.Given == 0 {
		return nil // A report on spending is worth having without it.
	}
	use.UnusedShare = float64(use.Unused) / float64(use.Given)
	return &use
}
