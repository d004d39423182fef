package sqlrows

import (
	"context"
	"database/sql"
	"sync"
)

const (
	// A statement is kept from its keepAfter-th transaction on, so a short-lived process prepares nothing twice.
	keepAfter = 8
	maxKept   = 128
)

// Cache keeps the statements that a server runs again and again prepared between transactions.
type Cache struct {
	mu      sync.Mutex // guards entries
	entries map[string]*entry
}

type entry struct {
	uses      int
	statement *sql.Stmt // closes with its database
}

// On is like the function of that name. Call [Cache.Learn] once the transaction has ended.
func (c *Cache) On(tx *sql.Tx) Tx {
	wrapped := On(tx)
	wrapped.cache = c
	return wrapped
}

func (c *Cache) kept(query string) *sql.Stmt {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[query]; e != nil {
		return e.statement
	}
	return nil
}

// Learn notes what a transaction ran. It must have ended, or preparing would open a second connection.
func (c *Cache) Learn(ctx context.Context, database *sql.DB, ended Tx) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]*entry{}
	}
	for query := range ended.statements {
		e := c.entries[query]
		if e == nil {
			if len(c.entries) < maxKept {
				c.entries[query] = &entry{uses: 1}
			}
		} else if e.uses++; e.uses >= keepAfter && e.statement == nil {
			e.statement, _ = database.PrepareContext(ctx, query) // Without it, each transaction prepares its own.
		}
	}
}
