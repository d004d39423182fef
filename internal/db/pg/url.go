package pg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const urlForm = "write it like postgres://USER:PASSWORD@HOST:5432/DATABASE, and percent-encode any @ : / ? # % or space inside a part"

// parseURL never quotes the URL: in a malformed one, any part may be the password.
func parseURL(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url)
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the PostgreSQL URL does not start with postgres://; " + urlForm)
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the PostgreSQL URL has an @ out of place; " + urlForm)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		if _, err := pgconn.ParseConfig(withoutOptions(url)); err == nil {
			return nil, errors.New("the PostgreSQL URL has an option, after the ?, whose value is wrong or names a file that cannot be read")
		}
		return nil, errors.New("the PostgreSQL URL is malformed, or a PG... environment variable is; " + urlForm)
	}
	// The two components' writers must not be able to take every connection:
	// a writer may wait for a reader of the same bank.
	config.MaxConns = max(config.MaxConns, 3)
	if !strings.Contains(rest, "pool_max_conns=") {
		config.MaxConns = maxConnections
	}
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // See server.begin.
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = answerTimeout
	}
	lookUp := conn.LookupFunc
	conn.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		ctx, cancel := context.WithTimeout(ctx, conn.ConnectTimeout) // pgx leaves DNS unbounded.
		defer cancel()
		return lookUp(ctx, host)
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "ctx-lsp"
	}
	return config, nil
}

func withoutOptions(url string) string {
	bare, _, _ := strings.Cut(url, "?")
	return bare
}

// Name says which database a URL leads to, and leaves out its password.
func Name(url string) (string, error) {
	s, err := serverAt(url)
	if err != nil {
		return "", err
	}
	return s.name, nil
}

func nameOf(config *pgxpool.Config) string {
	conn := config.ConnConfig
	return fmt.Sprintf("PostgreSQL at %s/%s", net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))), conn.Database)
}
