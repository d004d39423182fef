package memory_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	store, err := sqlite.Open(ctx, filepath.Join(folder, "memory.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	bank := memory.New(store, memory.Options{Project: "shop"})
	if _, err := bank.Write(ctx, memory.Person, memory.Entry{Text: "Chose PostgreSQL over MySQL because we need PostGIS."}); err != nil {
		log.Fatal(err)
	}
	found, err := bank.Retrieve(ctx, memory.Query{Text: "我们用什么数据库"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found[0].Kind, found[0].Alternatives, found[0].Reason)
	// Output: decision [MySQL] we need PostGIS
}
