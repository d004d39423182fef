package sqlite_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
)

const writesEach = 25

// TestMain lets the test binary act as one of the writers.
func TestMain(m *testing.M) {
	path := os.Getenv("WRITER_DATABASE")
	if path == "" {
		os.Exit(m.Run())
	}
	store, err := sqlite.Open(context.Background(), path)
	if err != nil {
		panic(err)
	}
	bank := memory.New(store, memory.Options{})
	for i := range writesEach {
		written, err := bank.Write(context.Background(), memory.Person, memory.Entry{Text: fmt.Sprintf("Writer %d made note %d.", os.Getpid(), i)})
		if err != nil {
			panic(err)
		}
		fmt.Println(written.Memory.ID)
	}
}

func TestEightWritersWithOneKilledLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	acknowledged := make([][]string, 8)
	var group sync.WaitGroup
	for writer := range acknowledged {
		command := exec.Command(os.Args[0])
		command.Env, command.Stderr = []string{"WRITER_DATABASE=" + path}, os.Stderr
		output, err := command.StdoutPipe()
		if err = errors.Join(err, command.Start()); err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			for lines := bufio.NewScanner(output); lines.Scan(); {
				if acknowledged[writer] = append(acknowledged[writer], lines.Text()); writer == 0 && len(acknowledged[0]) == 5 {
					_ = command.Process.Kill() // It may have finished already.
				}
			}
			if err := command.Wait(); writer != 0 && (err != nil || len(acknowledged[writer]) != writesEach) {
				t.Errorf("writer %d stopped after %d writes: %v", writer, len(acknowledged[writer]), err)
			}
		})
	}
	group.Wait()

	store, err := sqlite.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	bank := memory.New(store, memory.Options{})
	for _, ids := range acknowledged {
		for _, id := range ids {
			if _, err := bank.Get(t.Context(), id); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestReadersAndBookkeepingDoNotWaitForAWriter(t *testing.T) {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "memory.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	err = store.Update(t.Context(), func(memory.Writer) error {
		if err := store.TryUpdate(t.Context(), func(memory.Writer) error { return nil }); !errors.Is(err, memory.ErrBusy) {
			t.Errorf("bookkeeping got %v", err)
		}
		_, err := memory.New(store, memory.Options{}).Retrieve(t.Context(), memory.Query{Text: "anything"})
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
