package sqlrows

import (
	"database/sql"
	"reflect"
	"testing"

	_ "modernc.org/sqlite"
)

// This fails if the driver begins to reuse its buffers.
func TestScannedBytesOutliveTheirRow(t *testing.T) {
	database, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	tx, err := database.Begin()
	if err != nil {
		t.Fatal(err)
	}
	var got [][]byte
	var value []byte
	err = On(tx).Each(`VALUES (x'6f6e65'), (x'74776f'), ('text'), (7), (x''), (NULL)`, nil, []any{&value}, func() error {
		got = append(got, value)
		return nil
	})
	if err == nil {
		err = tx.Commit()
	}
	if want := [][]byte{[]byte("one"), []byte("two"), []byte("text"), []byte("7"), {}, nil}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
