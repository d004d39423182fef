package pg

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// DownError reports a server that cannot be reached, or that went away. It
// wraps nothing, because the driver's errors carry the password in a field.
type DownError struct{ text string }

func (e *DownError) Error() string { return e.text }

// SQLSTATE codes, from the appendix "PostgreSQL Error Codes".
const (
	badPassword      = "28P01"
	badAuthorization = "28000"
	noSuchDatabase   = "3D000"
	noSuchTable      = "42P01"
	notPermitted     = "42501"
	readOnly         = "25006"
	lockNotAvailable = "55P03"
	diskFull         = "53100"
)

func stateOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

func (s *server) unreachable(err error) error {
	remedy := "check that it is running and that its URL is right"
	switch stateOf(err) {
	case badPassword, badAuthorization:
		remedy = "check the user and the password"
	case noSuchDatabase:
		remedy = "create the database, or correct its name in the URL"
	}
	return &DownError{fmt.Sprintf("cannot connect to %s (%s); %s", s.name, causeOf(err), remedy)}
}

// explain names the server and the remedy in an error from a statement.
func (s *server) explain(err error, connectionLost bool) error {
	remedy := ""
	switch stateOf(err) {
	case lockNotAvailable:
		return fmt.Errorf("another process keeps %s locked; try again when it has finished", s.name)
	case notPermitted:
		remedy = "; the user must own the database or its schema " + schemaName
	case readOnly:
		remedy = "; connect to the primary, not to a standby"
	case diskFull:
		remedy = "; free some space on the server"
	}
	if connectionLost {
		return &DownError{fmt.Sprintf("lost the connection to %s (%s)", s.name, causeOf(err))}
	}
	return fmt.Errorf("%s: %w%s", s.name, err, remedy)
}

// causeOf picks the telling part from an error that lists each attempt to connect.
func causeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return termtext.Line(refusal.Message)
	}
	if pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return "no answer in time"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return termtext.Line(failure.Err.Error())
	}
	return termtext.Line(err.Error())
}
