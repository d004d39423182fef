// Package sqlrows runs many small SQLite statements in one transaction, preparing each once.
package sqlrows

import (
	"database/sql"
	"fmt"
	"slices"
)

// Tx wraps a transaction. Its statements end with it.
type Tx struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	cache      *Cache // may be nil
}

// On wraps tx.
func On(tx *sql.Tx) Tx { return Tx{tx: tx, statements: map[string]*sql.Stmt{}} }

// Each scans each row of a query into columns, and then calls visit.
func (t Tx) Each(query string, args, columns []any, visit func() error) error {
	statement, err := t.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	targets := slices.Clone(columns)
	for i, column := range columns {
		if bytes, ok := column.(*[]byte); ok {
			targets[i] = (*adopted)(bytes)
		}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// adopted keeps the slice that the driver gives. database/sql would copy it,
// not knowing that this driver makes a new one for each value.
type adopted []byte

func (a *adopted) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*a = nil
	case []byte:
		*a = value
	default:
		*a = fmt.Append([]byte{}, value)
	}
	return nil
}

// Exec runs a statement that returns no rows.
func (t Tx) Exec(query string, args ...any) error {
	statement, err := t.prepare(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

func (t Tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := t.statements[query]; ok {
		return statement, nil
	}
	if kept := t.cache.kept(query); kept != nil {
		t.statements[query] = t.tx.Stmt(kept)
		return t.statements[query], nil
	}
	statement, err := t.tx.Prepare(query)
	if err == nil {
		t.statements[query] = statement
	}
	return statement, err
}
