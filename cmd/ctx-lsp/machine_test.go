package main

import (
	"database/sql"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func openDatabase(t *testing.T, p *clitest.Project) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", p.Path(database))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// A killer ends commands at random points. What a test asserts must hold wherever they fall.
type killer struct {
	p      *clitest.Project
	random *rand.Rand
	// longest homes in on the time that each command takes, however busy the machine is.
	longest map[string]time.Duration
}

// run reports whether the command was done before the kill.
func (k *killer) run(t *testing.T, args ...string) (done bool) {
	t.Helper()
	cmd := k.p.Command(args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	longest := max(k.longest[args[0]], 10*time.Millisecond)
	check(t, cmd.Start())
	timer := time.AfterFunc(longest/2+time.Duration(k.random.Int64N(int64(longest/2))), func() { _ = cmd.Process.Kill() })
	done = cmd.Wait() == nil
	if timer.Stop() && !done {
		t.Errorf("%q failed by itself: %s", args, &stderr)
	}
	if k.longest[args[0]] = longest * 3 / 2; done {
		k.longest[args[0]] = longest * 2 / 3
	}
	return done
}

func TestAKillLosesNothingThatWasAcknowledged(t *testing.T) {
	t.Parallel()
	const rounds, batch = 20, 50
	p := clitest.New(t, shop+"-- ~/.config/ctx-lsp/config.yaml --\n# mine\n")
	k := killer{p, rand.New(rand.NewPCG(1, 2)), map[string]time.Duration{}}
	var log strings.Builder
	var acknowledged []string
	for round := range rounds {
		note := fmt.Sprintf("Shelf %d holds batch%d.", round, round)
		if k.run(t, "remember", note, fmt.Sprintf("--share=%t", round%2 == 0)) {
			acknowledged = append(acknowledged, note)
		}

		var lines strings.Builder
		for i := range batch {
			fmt.Fprintf(&lines, `{"text": "Import %d, row %d"}`+"\n", round, i)
			log.WriteString(reply(round*batch + i))
		}
		p.Write("~/rows.jsonl", lines.String())
		if k.run(t, "memory", "import", p.Path("~/rows.jsonl")) {
			acknowledged = append(acknowledged, fmt.Sprintf("Import %d, row 0", round))
		}

		p.Write(transcript, log.String())
		k.run(t, "usage")

		p.Write("tax.py", fmt.Sprintf("def rate():\n    return step%d()\n\ndef step%[1]d(): ...\n", round))
		k.run(t, "index")

		limit := fmt.Sprintf("%dM", 100+round)
		if k.run(t, "budget", "set", "daily", limit) {
			clitest.Contains(t, p.Read("~/.config/ctx-lsp/config.yaml"), limit)
		}
		clitest.Contains(t, p.Read("~/.config/ctx-lsp/config.yaml"), "# mine")
	}

	t.Logf("%d of %d memory writes were acknowledged", len(acknowledged), 2*rounds)
	stored := memories(p, "--all")
	for _, text := range acknowledged {
		if !slices.Contains(stored, text) {
			t.Errorf("lost %q", text)
		}
	}
	for round := range rounds {
		if rows := strings.Count(strings.Join(stored, "\n"), fmt.Sprintf("Import %d,", round)); rows != 0 && rows != batch {
			t.Errorf("import %d left %d of %d rows", round, rows, batch)
		}
	}
	if got := usage(t, p).Requests; got != rounds*batch {
		t.Errorf("counted %d requests, want %d", got, rounds*batch)
	}
	clitest.Contains(t, p.OK("impact", fmt.Sprintf("step%d", rounds-1)), "total  cart.py")
	var verdict string
	if err := openDatabase(t, p).QueryRow("PRAGMA integrity_check").Scan(&verdict); verdict != "ok" {
		t.Errorf("the database is not sound: %s, %v", verdict, err)
	}
}

var damages = map[string]func(data []byte) []byte{
	"cut in half": func(data []byte) []byte { return data[:len(data)/2] },
	"cut short":   func(data []byte) []byte { return data[:min(len(data), 7)] },
	"zeroed":      func(data []byte) []byte { return make([]byte, len(data)) },
	"garbled": func(data []byte) []byte {
		for i := 100; i < len(data); i += 3 {
			data[i] ^= 0x5a
		}
		return data
	},
}

func TestEveryCacheHeals(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	answers := func() string { return p.OK("context", "the total's rate") + p.OK("impact", "rate") }
	want := answers()
	for name, damage := range damages {
		damaged := 0
		check(t, filepath.WalkDir(p.Path("~/.cache"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			check(t, err)
			damaged++
			return os.WriteFile(path, damage(data), 0o600)
		}))
		if got := answers(); got != want || damaged == 0 {
			t.Errorf("with %d files %s, got:\n%s", damaged, name, got)
		}
		wantAbsent(t, p.OK("index"), "2 parsed now")
	}
}

// wantRefusal checks that a database is neither used nor changed, and that code is still served.
func wantRefusal(t *testing.T, p *clitest.Project, message ...string) {
	t.Helper()
	before := p.Read(database)
	for _, args := range [][]string{{"remember", "Refunds take a week."}, {"recall", "tax"}, {"usage"}} {
		wantFailure(t, p.Run(args...), message...)
	}
	clitest.Contains(t, p.OK("context", "rate"), "def rate():", "memories could not be recalled")
	if p.Read(database) != before {
		t.Error("the database was changed")
	}
}

func TestADamagedDatabaseIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.OK("remember", "Prices include tax.")
	p.OK("usage")
	backup := p.Read(database)
	for name, damage := range damages {
		t.Log(name)
		p.Write(database, string(damage([]byte(backup))))
		wantRefusal(t, p, "is damaged", "restore a backup")
	}
	p.Write(database, backup)
	wantMemories(t, memories(p), "Prices include tax.")
}

func TestANewerDatabaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.OK("remember", "Prices include tax.")
	p.OK("usage")
	db := openDatabase(t, p)
	_, err := db.Exec("UPDATE schema_versions SET version = version + 1")
	check(t, err)
	check(t, db.Close())
	wantRefusal(t, p, "newer ctx-lsp", "upgrade")
}
