package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/db/pg"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/postgres"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// DatabaseDown is the error while PostgreSQL cannot be reached. The same request may succeed later.
type DatabaseDown = pg.DownError

func (e *Engine) usesPostgres() bool { return e.config.Memory.LongTerm.Backend == "postgres" }

func (e *Engine) localDatabase() string { return filepath.Join(e.dirs.Data, db.FileName) }

func (e *Engine) openLedger(ctx context.Context) (ledger meter.Ledger, err error) {
	switch {
	case e.extensions.ledger != nil:
		return e.extensions.ledger, nil
	case e.usesPostgres():
		var url string
		if url, err = e.config.Postgres.Address(); err == nil {
			ledger, err = meter.OpenPostgres(ctx, url)
		}
	default:
		ledger, err = meter.OpenSQLite(ctx, e.localDatabase())
	}
	if err == nil {
		e.onClose(ledger.Close)
	}
	return ledger, err
}

// memoryStore is where the user's memories are kept.
type memoryStore struct {
	memory.Store
	// member tells the user from the others who share the store. It is empty if none do.
	member string
}

func (e *Engine) openStore(ctx context.Context) (memoryStore, error) {
	return e.store.get(func() (memoryStore, error) { return e.connectStore(ctx) })
}

func (e *Engine) connectStore(ctx context.Context) (memoryStore, error) {
	if e.extensions.store != nil {
		return memoryStore{Store: e.extensions.store}, nil
	}
	if !e.usesPostgres() {
		store, err := sqlite.Open(ctx, e.localDatabase())
		if err != nil {
			return memoryStore{}, err
		}
		e.onClose(store.Close)
		return memoryStore{Store: store}, nil
	}
	url, err := e.config.Postgres.Address()
	if err != nil {
		return memoryStore{}, err
	}
	member, err := memberID(filepath.Join(e.dirs.Data, "member-id"))
	if err != nil {
		return memoryStore{}, fmt.Errorf("cannot keep the id that tells your rules from your team's: %w", err)
	}
	store, err := postgres.Open(ctx, url)
	if err != nil {
		return memoryStore{}, err
	}
	e.onClose(store.Close)
	return memoryStore{Store: store, member: member}, nil
}

// project returns the name that a project's memories are filed under. Two
// people's folders are not one project for having the same path.
func (s memoryStore) project(identity string) string {
	if s.member != "" && strings.HasPrefix(identity, "path:") {
		return identity + " of " + s.member
	}
	return identity
}

// adopt takes nothing from other clones, which may still go by the former
// identity: one that points origin at a fork gets a copy. A path has no other user.
func (s memoryStore) adopt(ctx context.Context, bank *memory.Bank, former string) error {
	if strings.HasPrefix(former, "path:") {
		return bank.Adopt(ctx, s.project(former))
	}
	return bank.Inherit(ctx, former)
}

// forgetOriginals erases what adopt copied a memory from, unless that is a team's.
func (s memoryStore) forgetOriginals(ctx context.Context, id string, identities []string) error {
	for _, former := range identities {
		if s.member != "" && strings.HasPrefix(former, "origin:") {
			continue
		}
		_, err := memory.New(s, memory.Options{Project: s.project(former), Owner: s.member}).Forget(ctx, id)
		if _, absent := errors.AsType[*memory.NotFoundError](err); err != nil && !absent {
			return err
		}
	}
	return nil
}

// memberID reads the file at path, or fills it. The id is random because
// account names, such as root or ubuntu, repeat within a team.
func memberID(path string) (string, error) {
	read := func() (string, error) {
		text, err := textfile.Read(path, 1<<10)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return strings.TrimSpace(text), err
	}
	if id, err := read(); id != "" || err != nil {
		return id, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if id, err := read(); id != "" || err != nil {
		return id, err
	}
	id := rand.Text()
	return id, atomicfile.WriteDurable(path, []byte(id+"\n"))
}
