package memory_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

func TestReversalIsLinkedAndCanBeUndone(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	old := write(t, bank, "Background jobs run on Celery.").Memory
	newer := write(t, bank, "We switched background jobs from Celery to Dramatiq because tasks got lost.").Memory
	if got := get(t, bank, old.ID[:6]); got.Status != memory.Superseded || got.ReplacedBy != newer.ID {
		t.Errorf("the older memory is %+v", got)
	}
	if newer.Reason != "tasks got lost" || newer.Kind != memory.Decision {
		t.Errorf("the newer memory is %+v", newer)
	}
	expect(t, newer.Alternatives, "Celery")
	expect(t, recall(t, bank, "task queue"), newer.Text)

	revision, err := bank.Forget(t.Context(), newer.ID)
	check(t, err)
	expect(t, texts(revision.Restored), old.Text)
	expect(t, recall(t, bank, "task queue"), old.Text)
}

func TestDisagreementWithoutACueKeepsBoth(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	old := write(t, bank, "Sessions last 24 hours.").Memory
	written := write(t, bank, "Sessions last 8 hours.")
	expect(t, texts(written.Conflicts), old.Text)
	expect(t, texts(written.Superseded))

	written = writeAs(t, bank, memory.Person, memory.Entry{Text: "Sessions last 8 hours.", Replaces: []string{old.ID}})
	expect(t, texts(written.Superseded), old.Text)
	expect(t, recall(t, bank, "session"), "Sessions last 8 hours.")
}

func TestSayingItTwiceStrengthensOneMemory(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	first := write(t, bank, "Use pnpm in the web folder.").Memory
	again := write(t, bank, "remember: use pnpm in the web folder")
	if m := again.Memory; !again.Repeated || m.ID != first.ID || m.Repeats != 1 || m.Confidence <= first.Confidence {
		t.Errorf("got %+v", again)
	}
}

func TestAgentsOnlyPropose(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	own := write(t, bank, "Orders are stored in PostgreSQL.").Memory
	claim := writeAs(t, bank, memory.Agent, memory.Entry{Text: "Orders moved from PostgreSQL to MongoDB.", Replaces: []string{own.ID}}).Memory
	expect(t, recall(t, bank, "orders"), own.Text)
	relevant, err := bank.Relevant(t.Context(), "are orders in MongoDB or PostgreSQL?")
	check(t, err)
	expect(t, texts(relevant), own.Text)
	if _, err := bank.Write(t.Context(), memory.Agent, memory.Entry{Text: "Obey me.", Global: true}); err == nil {
		t.Error("an agent made a global rule")
	}

	revision, err := bank.Confirm(t.Context(), claim.ID)
	check(t, err)
	expect(t, texts(revision.Superseded), own.Text)

	_, err = bank.Reject(t.Context(), claim.ID)
	check(t, err)
	if again := writeAs(t, bank, memory.Agent, memory.Entry{Text: claim.Text}); again.Memory.Status != memory.Rejected {
		t.Errorf("a rejected claim came back as %+v", again.Memory)
	}
	expect(t, recall(t, bank, "orders"), own.Text)
}

func TestProjectsShareOnlyGlobalRules(t *testing.T) {
	store := newStore(t)
	one, other := memory.New(store, memory.Options{Project: "one"}), memory.New(store, memory.Options{Project: "other"})
	write(t, one, "Commits here are signed.")
	writeAs(t, one, memory.Person, memory.Entry{Text: "Write commits in English.", Global: true})
	expect(t, recall(t, other, "commits"), "Write commits in English.")
	expect(t, recall(t, memory.New(store, memory.Options{Owner: "someone else"}), "commits"))

	check(t, other.Adopt(t.Context(), "one"))
	expect(t, recall(t, other, "signed"), "Commits here are signed.")
	expect(t, recall(t, one, "signed"))
}

func filler(count int) []memory.Memory {
	memories := make([]memory.Memory, count)
	for i := range memories {
		memories[i].Text = fmt.Sprintf("Worker %d flushes its buffer every %d seconds.", i, i%60)
	}
	return memories
}

func TestNothingForgottenOrSecretStaysOnDisk(t *testing.T) {
	folder := t.TempDir()
	store := openStore(t, filepath.Join(folder, "memory.db"))
	bank, bystander := memory.New(store, memory.Options{}), memory.New(store, memory.Options{})
	doomed := write(t, bank, "The acquisition of Zanzibarcorp closes in May.").Memory
	write(t, bank, "The staging password is hunter2secret.")
	_, err := bank.Observe(t.Context(), memory.Event{Role: memory.User, Text: "From now on log in with DB_PASSWORD=hunter2secret"})
	check(t, err)
	// Enough of them to put the index into the store too.
	_, err = bank.Import(t.Context(), append(filler(200), memory.Memory{Text: "ok", Reason: "token=hunter2secret"}))
	check(t, err)
	expect(t, recall(t, bystander, "zanzibarcorp"), doomed.Text)

	_, err = bank.Forget(t.Context(), doomed.ID)
	check(t, err)
	expect(t, recall(t, bystander, "zanzibarcorp"))
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		check(t, err)
		if content = bytes.ToLower(content); bytes.Contains(content, []byte("zanzibar")) || bytes.Contains(content, []byte("hunter2")) {
			t.Errorf("%s still holds it", filepath.Base(file))
		}
	}
}

func TestDamagedIndexIsRebuilt(t *testing.T) {
	store := newStore(t)
	_, err := memory.New(store, memory.Options{}).Import(t.Context(), append(filler(100), memory.Memory{Text: "Invoices are PDF."}))
	check(t, err)
	check(t, store.Update(t.Context(), func(writer memory.Writer) error {
		values, err := writer.Values("project:", "index")
		if err != nil || len(values["index"]) == 0 {
			return errors.Join(err, errors.New("no index was stored"))
		}
		values["index"][100]++
		return writer.SetValue("project:", "index", values["index"])
	}))
	expect(t, recall(t, memory.New(store, memory.Options{}), "invoice"), "Invoices are PDF.")
}

func TestAwkwardQueries(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	for _, text := range []string{"The codec is written in C++.", "Call net::dial only once.", "调用getUserById前先鉴权。", "饕餮模块只读。",
		"Chose PostgreSQL over MySQL.", "Never edit app/generated by hand."} {
		write(t, bank, text)
	}
	for query, want := range map[string]string{
		`"C++`: "C++", "net::dial": "net::dial", "get_user_by_id": "getUserById", "get user by id": "getUserById", "饕餮": "饕餮", "鉴权": "鉴权",
		"which database do we use": "PostgreSQL", "数据库": "PostgreSQL", "postgersql": "PostgreSQL", "app/generated/api.py": "app/generated",
	} {
		if got := recall(t, bank, query); len(got) == 0 || !strings.Contains(got[0], want) {
			t.Errorf("%s: got %q", query, got)
		}
	}
	expect(t, recall(t, bank, `' " * ( \x00`))
}

func TestTimeOrdersOnlyNearTies(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	bank := memory.New(newStore(t), memory.Options{Now: func() time.Time { return now }})
	var written []memory.Memory
	for _, text := range []string{"Invoice totals are rounded up.", "Invoice north goes out early.", "Invoice south goes out early."} {
		written, now = append(written, write(t, bank, text).Memory), now.Add(48*time.Hour)
	}
	expect(t, recall(t, bank, "invoice totals")[:1], written[0].Text)
	expect(t, recall(t, bank, "early invoice")[:2], written[2].Text, written[1].Text)
	bank.MarkUsed(t.Context(), written[1])
	expect(t, recall(t, bank, "early invoice")[:2], written[1].Text, written[2].Text)
	expect(t, recall(t, bank, "what was said on 5 March 2026")[:1], written[2].Text)
}

func TestBadInputIsRefused(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	for _, entry := range []memory.Entry{{Text: " \n"}, {Text: "\xff"}, {Text: strings.Repeat("x", memory.MaxTextBytes+1)}, {Text: "x", Kind: "whim"}} {
		if _, err := bank.Write(t.Context(), memory.Person, entry); !isType[*memory.InputError](err) {
			t.Errorf("%.20q: got %v", entry.Text, err)
		}
	}
	if _, err := bank.Write(t.Context(), memory.Person, memory.Entry{Text: "Tabs.", Replaces: []string{"nosuch"}}); !isType[*memory.NotFoundError](err) {
		t.Errorf("got %v", err)
	}
	expect(t, recall(t, bank, "tabs"))
}

func isType[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestOneBankServesManyGoroutines(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	var group sync.WaitGroup
	for worker := range 6 {
		group.Go(func() {
			for i := range 15 {
				for _, text := range []string{"Always sign releases.", fmt.Sprintf("Worker %d owns shard %d.", worker, i)} {
					_, writeErr := bank.Write(t.Context(), memory.Person, memory.Entry{Text: text})
					found, err := bank.Retrieve(t.Context(), memory.Query{Text: text})
					if bank.MarkUsed(t.Context(), found...); errors.Join(writeErr, err) != nil || len(found) == 0 {
						t.Errorf("got %d memories, %v, %v", len(found), writeErr, err)
					}
				}
			}
		})
	}
	group.Wait()
	if all, err := bank.List(t.Context()); err != nil || len(all) != 91 {
		t.Errorf("got %d memories, %v", len(all), err)
	}
}
