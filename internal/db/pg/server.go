// Package pg is [db.Tables] on a PostgreSQL server.
//
// Writers exclude each other with an advisory lock that ends with their
// transaction, so the stores keep the rules that they have on SQLite. All text
// is stored as bytea: any string is then valid, and sorts the same, whatever
// the database's encoding and collation.
package pg

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

const (
	// answerTimeout bounds connecting, unless the URL has connect_timeout, and BEGIN.
	answerTimeout = 2 * time.Second
	// idleTimeout is when the server takes the lock from a client that went to sleep with it.
	idleTimeout = 15 * time.Second
	// lockTimeout outlasts idleTimeout, and silenceTimeout, the longest wait for a row, outlasts both.
	lockTimeout    = 20 * time.Second
	silenceTimeout = 25 * time.Second

	maxConnections = 8
)

// server is a process's connections to one database. All stores with the same
// URL share it, so a service with many projects needs no more than one with a single project.
type server struct {
	name   string // safe to show
	config *pgxpool.Config
	outage atomic.Pointer[outage]

	mu    sync.Mutex // guards the rest
	pool  *pgxpool.Pool
	users int
	turns map[string]db.Turn // by component
}

// servers maps a URL to its *server. An entry outlives its users, to remember an outage.
var servers sync.Map

func serverAt(url string) (*server, error) {
	known, ok := servers.Load(url)
	if !ok {
		config, err := parseURL(url)
		if err != nil {
			return nil, err
		}
		known, _ = servers.LoadOrStore(url, &server{name: nameOf(config), config: config, turns: map[string]db.Turn{}})
	}
	return known.(*server), nil
}

func (s *server) join(component string) (pool *pgxpool.Pool, turn db.Turn, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		if s.pool, err = pgxpool.NewWithConfig(context.Background(), s.config.Copy()); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if s.turns[component] == nil {
		s.turns[component] = db.NewTurn()
	}
	s.users++
	return s.pool, s.turns[component], nil
}

// leave does not wait long for the goodbyes, which a silent server would hold up.
func (s *server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	closed := make(chan struct{})
	go func(pool *pgxpool.Pool) {
		pool.Close()
		close(closed)
	}(s.pool)
	select {
	case <-closed:
	case <-time.After(200 * time.Millisecond):
	}
}

// begin returns a connection in a transaction. BEGIN doubles as the check that
// a pooled connection is alive; if it is not, neither are the others.
func (s *server) begin(ctx context.Context, pool *pgxpool.Pool, statement string) (*pgxpool.Conn, error) {
	if err := s.knownOutage(); err != nil {
		return nil, err
	}
	started := time.Now()
	var err error
	for range 2 {
		var conn *pgxpool.Conn
		if conn, err = pool.Acquire(ctx); err != nil {
			break
		}
		beginCtx, cancel := context.WithTimeout(ctx, s.config.ConnConfig.ConnectTimeout)
		_, err = conn.Exec(beginCtx, statement)
		cancel()
		if err == nil {
			return conn, nil
		}
		conn.Release()
		if ctx.Err() != nil {
			break
		}
		pool.Reset()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	err = s.unreachable(err)
	s.noteAttempt(started, err)
	return nil, err
}
