// Package storetest checks that a [memory.Store] keeps the contract that a bank relies on.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

// Open returns two handles on one new, empty store, as two processes would
// have them. A store that lives in one process may be returned twice.
type Open func(t *testing.T) (one, other memory.Store)

// Run runs each part of the contract as a subtest.
func Run(t *testing.T, open Open) {
	for _, part := range []struct {
		name string
		run  func(t *testing.T, one, other memory.Store)
	}{
		{"ChangesMatchAModel", changesMatchAModel},
		{"ValuesAreBytesUnderAnyKey", valuesAreBytesUnderAnyKey},
		{"AFailedUpdateKeepsNothing", aFailedUpdateKeepsNothing},
		{"UpdatesRunAlone", updatesRunAlone},
		{"AViewIsOneStateAndWaitsForNobody", aViewIsOneStateAndWaitsForNobody},
		{"BanksSeeEachOther", banksSeeEachOther},
	} {
		t.Run(part.name, func(t *testing.T) {
			one, other := open(t)
			part.run(t, one, other)
		})
	}
}

func changesMatchAModel(t *testing.T, one, other memory.Store) {
	const scope = "project:路径/\\x41 '?\xff"
	rng := rand.New(rand.NewPCG(1, 2))
	var model []memory.Memory // in the order of first storing, with no text once erased
	copied, seen := map[string]memory.Memory{}, int64(0)
	for step := range 40 {
		update(t, one, func(w memory.Writer) error {
			if i := rng.IntN(1 + 3*len(model)); i < len(model) {
				model[i].Text = ""
				return w.Erase(scope, model[i].ID)
			}
			m := memory.Memory{ID: strconv.Itoa(rng.IntN(25)), Text: fmt.Sprint("决定 \x00 \\ ", step), Time: time.Unix(int64(step), 0).UTC()}
			if i := slices.IndexFunc(model, func(old memory.Memory) bool { return old.ID == m.ID }); i >= 0 {
				model[i] = m
			} else {
				model = append(model, m)
			}
			return errors.Join(w.Put(scope, m), w.Put("another", memory.Memory{ID: m.ID, Text: "elsewhere"}))
		})
		live := slices.DeleteFunc(slices.Clone(model), func(m memory.Memory) bool { return m.Text == "" })
		news := changes(t, other, scope, seen)
		if news.Revision <= seen || len(news.Put)+len(news.Erased) != 1 {
			t.Fatalf("one change after revision %d gave %+v", seen, news)
		}
		seen = news.Revision
		for _, m := range news.Put {
			copied[m.ID] = m
		}
		maps.DeleteFunc(copied, func(id string, _ memory.Memory) bool { return slices.Contains(news.Erased, id) })
		same(t, "memories in the copy", len(copied), len(live))
		same(t, "all memories", changes(t, other, scope, 0).Put, live)
	}
	same(t, "no news", changes(t, other, scope, seen), memory.Changes{Revision: seen})
	same(t, "an unused scope", changes(t, other, "unused", 0), memory.Changes{})
	must(t, other.View(t.Context(), func(r memory.Reader) error {
		ids := []string{"absent"}
		for _, m := range model {
			ids = append(ids, m.ID)
		}
		found, err := r.Get(scope, ids...)
		same(t, "memories got", len(found), len(copied))
		for _, m := range found {
			same(t, "memory", m, copied[m.ID])
		}
		return err
	}))
}

func valuesAreBytesUnderAnyKey(t *testing.T, one, other memory.Store) {
	want := map[string][]byte{"v:": {0}, "v:%_": {0xff, '\\'}, "v:A": []byte("upper"), "v:a": []byte("lower"), "v:向量": make([]byte, 1<<20)}
	update(t, one, func(w memory.Writer) (err error) {
		for _, key := range []string{"v", "V:a", "v;", "v:a", "v:gone"} {
			err = errors.Join(err, w.SetValue("s", key, []byte("old")))
		}
		for key, value := range want {
			err = errors.Join(err, w.SetValue("s", key, value))
		}
		return errors.Join(err, w.SetValue("s", "v:gone", nil), w.SetValue("other", "v:a", []byte("elsewhere")))
	})
	must(t, other.View(t.Context(), func(r memory.Reader) error {
		got, err := r.Values("s", "v:")
		if !reflect.DeepEqual(got, want) {
			t.Errorf("wrong values, under the keys %q", slices.Sorted(maps.Keys(got)))
		}
		return err
	}))
}

func aFailedUpdateKeepsNothing(t *testing.T, one, other memory.Store) {
	failure := errors.New("changed my mind")
	ctx, cancel := context.WithCancel(t.Context())
	for want, end := range map[error]func() error{
		failure:          func() error { return failure },
		context.Canceled: func() error { cancel(); return ctx.Err() },
	} {
		under := ctx
		if errors.Is(want, failure) {
			under = t.Context()
		}
		err := one.Update(under, func(w memory.Writer) error {
			must(t, w.Put("s", memory.Memory{ID: "m", Text: "draft"}))
			own, err := w.Get("s", "m")
			must(t, err)
			same(t, "what a writer sees of its own", len(own), 1)
			return end()
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		same(t, "what was kept", changes(t, one, "s", 0), memory.Changes{})
		update(t, other, func(memory.Writer) error { return nil }) // The lock is free again.
	}
	cancel()
}

func updatesRunAlone(t *testing.T, one, other memory.Store) {
	const writers, each = 8, 10
	var all sync.WaitGroup
	for i := range writers {
		store := []memory.Store{one, other}[i%2]
		all.Go(func() {
			for range each {
				err := store.Update(t.Context(), func(w memory.Writer) error {
					before, err := w.Changes("s", 0)
					return errors.Join(err, w.Put("s", memory.Memory{ID: strconv.Itoa(len(before.Put)), Text: "next"}))
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	same(t, "memories numbered in turn", len(changes(t, one, "s", 0).Put), writers*each)
}

func aViewIsOneStateAndWaitsForNobody(t *testing.T, one, other memory.Store) {
	put := func(w memory.Writer) error { return w.Put("s", memory.Memory{ID: "m", Text: "new"}) }
	update(t, one, func(w memory.Writer) error {
		must(t, put(w))
		_, err := w.Get("s", "m")
		for _, store := range []memory.Store{one, other} {
			same(t, "what is not yet committed", changes(t, store, "s", 0), memory.Changes{})
			if err := store.TryUpdate(t.Context(), put); !errors.Is(err, memory.ErrBusy) {
				t.Errorf("bookkeeping beside a writer: got %v, want ErrBusy", err)
			}
		}
		return err
	})
	must(t, other.View(t.Context(), func(r memory.Reader) error {
		before, err := r.Changes("s", 0)
		must(t, err)
		must(t, one.TryUpdate(t.Context(), put))
		after, err := r.Changes("s", 0)
		same(t, "a second look", after, before)
		same(t, "revisions since", changes(t, one, "s", 0).Revision > before.Revision, true)
		return err
	}))
}

func banksSeeEachOther(t *testing.T, one, other memory.Store) {
	writer, reader := memory.New(one, memory.Options{}), memory.New(other, memory.Options{})
	recall := func() (texts []string) {
		found, err := reader.Retrieve(t.Context(), memory.Query{Text: "invoices"})
		must(t, err)
		for _, m := range found {
			texts = append(texts, m.Text)
		}
		return texts
	}
	same(t, "recalled at first", len(recall()), 0)
	written, err := writer.Write(t.Context(), memory.Person, memory.Entry{Text: "Invoices are PDF."})
	must(t, err)
	same(t, "recalled", recall(), []string{"Invoices are PDF."})
	_, err = writer.Forget(t.Context(), written.Memory.ID)
	must(t, err)
	same(t, "recalled once forgotten", len(recall()), 0)
}

func update(t *testing.T, store memory.Store, write func(memory.Writer) error) {
	t.Helper()
	must(t, store.Update(t.Context(), write))
}

func changes(t *testing.T, store memory.Store, scope string, since int64) (changes memory.Changes) {
	t.Helper()
	must(t, store.View(t.Context(), func(r memory.Reader) (err error) {
		changes, err = r.Changes(scope, since)
		return err
	}))
	return changes
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// same compares as text, so that an empty list equals none.
func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
