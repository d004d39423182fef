package examples_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/storetest"
)

// ramStore is a memory store that ends with its process. A writer changes a
// copy of the state and then publishes it, so readers need no lock.
type ramStore struct {
	writing sync.Mutex
	current atomic.Pointer[state]
}

type state struct {
	rows   []row // in the order of first storing
	values map[valueKey][]byte
}

type row struct {
	scope, id string
	revision  int64
	body      []byte // JSON, so that callers share nothing with the store; nil once erased
}

type valueKey struct{ scope, key string }

func newRAMStore() *ramStore {
	s := &ramStore{}
	s.current.Store(&state{values: map[valueKey][]byte{}})
	return s
}

func (s *ramStore) View(_ context.Context, read func(memory.Reader) error) error {
	return read(s.current.Load())
}

func (s *ramStore) Update(_ context.Context, write func(memory.Writer) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.publish(write)
}

func (s *ramStore) TryUpdate(_ context.Context, write func(memory.Writer) error) error {
	if !s.writing.TryLock() {
		return memory.ErrBusy
	}
	defer s.writing.Unlock()
	return s.publish(write)
}

func (s *ramStore) publish(write func(memory.Writer) error) error {
	old := s.current.Load()
	next := &state{rows: slices.Clone(old.rows), values: maps.Clone(old.values)}
	if err := write(next); err != nil {
		return err
	}
	s.current.Store(next)
	return nil
}

func (s *state) Get(scope string, ids ...string) ([]memory.Memory, error) {
	all, err := s.Changes(scope, 0)
	return slices.DeleteFunc(all.Put, func(m memory.Memory) bool { return !slices.Contains(ids, m.ID) }), err
}

func (s *state) Changes(scope string, since int64) (memory.Changes, error) {
	changes := memory.Changes{Revision: s.revision(scope)}
	for _, r := range s.rows {
		switch {
		case r.scope != scope || r.revision <= since:
		case r.body == nil:
			changes.Erased = append(changes.Erased, r.id)
		default:
			var m memory.Memory
			if err := json.Unmarshal(r.body, &m); err != nil {
				return changes, err
			}
			changes.Put = append(changes.Put, m)
		}
	}
	return changes, nil
}

func (s *state) revision(scope string) (latest int64) {
	for _, r := range s.rows {
		if r.scope == scope {
			latest = max(latest, r.revision)
		}
	}
	return latest
}

func (s *state) Put(scope string, memories ...memory.Memory) error {
	for _, m := range memories {
		body, err := json.Marshal(m)
		if err != nil {
			return err
		}
		s.set(scope, m.ID, body)
	}
	return nil
}

func (s *state) Erase(scope, id string) error {
	s.set(scope, id, nil)
	return nil
}

func (s *state) set(scope, id string, body []byte) {
	changed := row{scope: scope, id: id, revision: s.revision(scope) + 1, body: body}
	if i := slices.IndexFunc(s.rows, func(r row) bool { return r.scope == scope && r.id == id }); i >= 0 {
		s.rows[i] = changed
	} else {
		s.rows = append(s.rows, changed)
	}
}

func (s *state) Values(scope, prefix string) (map[string][]byte, error) {
	found := map[string][]byte{}
	for at, value := range s.values {
		if at.scope == scope && strings.HasPrefix(at.key, prefix) {
			found[at.key] = slices.Clone(value)
		}
	}
	return found, nil
}

func (s *state) SetValue(scope, key string, value []byte) error {
	if value == nil {
		delete(s.values, valueKey{scope, key})
	} else {
		s.values[valueKey{scope, key}] = slices.Clone(value)
	}
	return nil
}

// The same suite checks the SQLite and PostgreSQL stores.
func TestRAMStoreKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) (one, other memory.Store) {
		store := newRAMStore()
		return store, store
	})
}

func Example_store() {
	ctx := context.Background()
	bank := memory.New(newRAMStore(), memory.Options{})
	must(bank.Write(ctx, memory.Person, memory.Entry{Text: "Refunds go back to the card."}))
	fmt.Println(must(bank.Retrieve(ctx, memory.Query{Text: "refund"}))[0].Text)
	// Output: Refunds go back to the card.
}

func Example_storeInEngine() {
	ctx, store := context.Background(), newRAMStore()
	e := openEngine(nil, engine.WithMemoryStore(store))
	defer e.Close()
	must(e.Remember(ctx, engine.RememberRequest{Text: "Refunds go back to the card."}))
	fmt.Println(must(e.Recall(ctx, engine.RecallRequest{Query: "refund"})).Memories[0].Text)
	fmt.Println("rows:", len(store.current.Load().rows))
	// Output:
	// Refunds go back to the card.
	// rows: 1
}
