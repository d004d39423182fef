package agentlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func stories() map[string]string {
	claude, _ := claudeStory()
	gemini, _ := geminiStory()
	return map[string]string{claudeFile: claude, codexFile: codexStory("parent", "", live), ".gemini/tmp/app/chats/session-1.jsonl": gemini}
}

func TestReadingInPiecesEqualsReadingOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for name, log := range stories() {
		whole := newHome(t)
		whole.write(name, log)
		whole.read()
		for range 4 {
			h := newHome(t)
			for size := 0; size < len(log); {
				size = min(size+1+rng.IntN(400), len(log))
				h.write(name, log[:size])
				h.read()
			}
			if summary := h.read(); !reflect.DeepEqual(h.records(), whole.records()) || summary.UnreadableLines+summary.UnknownLines > 0 || summary.Changed > 0 {
				t.Fatalf("%s: %+v\ngot  %+v\nwant %+v", name, summary, h.records(), whole.records())
			}
		}
	}
}

func TestLogsAsToolsLeaveThem(t *testing.T) {
	log, want := claudeStory()
	var spaced strings.Builder
	for line := range strings.Lines(log) {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(line), "", "\t"); err != nil {
			t.Fatal(err)
		}
		spaced.WriteString(strings.ReplaceAll(indented.String(), "\n", " ") + "\n")
	}
	for name, text := range map[string]string{
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n"),
		"blank lines":      strings.ReplaceAll(log, "\n", "\n \n"),
		"no final newline": strings.TrimSpace(log),
		"spaced":           spaced.String(),
		"a long line":      strings.Replace(log, "hmm", strings.Repeat(`\"hm\\`, bufferSize), 1),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.write(claudeFile, text)
			h.want(want...)
		})
	}
}

func TestBadLinesAreCountedAndStopNothing(t *testing.T) {
	h := newHome(t)
	good := func(second int) string { return claudeReply(second, stamp(second), `"output_tokens":1`, "") }
	h.write(claudeFile, lines(
		"not json", "[1]", `{"type":"from-the-future"}`, strings.Repeat(`{"a":[`, 100_000),
		claudeReply(1, "negative", `"output_tokens":-5`, ""), claudeReply(1, "huge", `"output_tokens":99999999999999999999`, ""),
		strings.Replace(good(1), stamp(1)+`"}`, `yesterday"}`, 1),
		good(2), good(3)[:70]+good(4),
	)+good(5)[:90])
	h.write(".codex/sessions/broken.jsonl.zst", "not zstd")
	h.must(os.Symlink(h.path(".claude/projects"), h.path(".claude/projects/-app/cycle")))
	h.want("00:02 s1 sonnet chat 0/0/0/0/1", "00:04 s1 sonnet chat 0/0/0/0/1")
	h.must(os.Remove(h.path(".claude/projects/-app/cycle")))
	if s := h.read(); s.UnreadableLines != 8 || s.UnknownLines != 1 || len(s.Problems) != 1 || len(s.Damaged) != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestRewrittenLogIsReadAfresh(t *testing.T) {
	h := newHome(t)
	h.write(claudeFile, lines(claudeReply(1, "a", `"output_tokens":1`, "")))
	h.read()
	h.write(claudeFile, lines(claudeReply(2, "b", `"output_tokens":2`, ""), claudeReply(3, "c", `"output_tokens":3`, "")))
	h.want("00:01 s1 sonnet chat 0/0/0/0/1", "00:02 s1 sonnet chat 0/0/0/0/2", "00:03 s1 sonnet chat 0/0/0/0/3")
}

func TestCancelledImportResumes(t *testing.T) {
	h := newHome(t)
	const files, each = 6, 700
	for file := range int64(files) {
		var log strings.Builder
		for i := range int64(each) {
			log.WriteString(lines(claudeReply(1, itoa(file*each+i), `"output_tokens":1`, "")))
		}
		h.write(".claude/projects/-app/"+itoa(file)+".jsonl", log.String())
	}
	ctx, cancel := context.WithCancel(t.Context())
	options := h.options()
	options.ProjectOf = func(dir string) string { cancel(); return dir }
	if _, err := Import(ctx, h.meter, options); (err != nil && !errors.Is(err, context.Canceled)) || len(h.records()) < each {
		t.Fatalf("got %v, and kept %d records", err, len(h.records()))
	}
	if h.read(); len(h.records()) != files*each {
		t.Errorf("got %d records, want %d", len(h.records()), files*each)
	}
}

func TestNoConversationIsStored(t *testing.T) {
	h := newHome(t)
	h.write(claudeFile, lines(claudeUser(1, `"SECRET"`),
		claudeReply(2, "m", `"output_tokens":1`, `{"type":"text","text":"SECRET"},`+claudeCall("t", "Bash", `{"command":"echo SECRET"}`))))
	h.want("00:02 s1 sonnet shell 0/0/0/0/1")
	h.must(h.meter.Close())
	stored, err := os.ReadFile(h.path("ledger.db"))
	h.must(err)
	if bytes.Contains(stored, []byte("SECRET")) || !bytes.Contains(stored, []byte("sonnet")) {
		t.Error("the ledger holds text of the conversation, or is empty")
	}
}

// No line may panic a parser or give a record that the meter refuses, which would stop an import.
func FuzzLines(f *testing.F) {
	for _, log := range stories() {
		f.Add([]byte(log))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		s := scanner{data: log}
		if s.skip(); json.Valid(log) && !s.done() {
			t.Errorf("valid JSON is refused")
		}
		for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
			p, _ := newParser(logFile{agent: agent, path: "/none/chats/log.jsonl"})
			for line := range bytes.Lines(log) {
				readWholeLine(p, line)
			}
			for _, r := range p.base().records {
				u := r.Usage
				counts := []int64{u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteHour, u.Output, r.Reasoning.Tokens}
				for _, figure := range r.Split {
					counts = append(counts, figure.Tokens)
				}
				if slices.Min(counts) < 0 || slices.Max(counts) > meter.MaxTokens || !isPlausible(r.Time) {
					t.Errorf("%s gave %+v", agent, r)
				}
			}
		}
	})
}

// A log can be resumed after any line, from a bookmark that survives being stored.
func FuzzResume(f *testing.F) {
	for _, log := range stories() {
		f.Add([]byte(log), uint8(3))
	}
	f.Fuzz(func(t *testing.T, log []byte, stop uint8) {
		_ = loadState(decodeBookmark(log).state, &claudeLog{}) // Any bytes must be survived.
		if !utf8.Valid(log) {
			return
		}
		for _, agent := range []string{"claude", "codex", "gemini"} {
			outputs := func(stop int) map[meter.RequestID]int64 {
				file := logFile{agent: agent, path: "/none/chats/log.jsonl"}
				p, _ := newParser(file)
				found := map[meter.RequestID]int64{}
				for i, line := range bytes.Split(log, []byte("\n")) {
					if i == stop {
						mark := bookmark{offset: 1, state: saveState(p)}
						if p, _ = newParser(file); loadState(decodeBookmark(mark.encode()).state, p) != nil {
							t.Fatalf("%s cannot resume", agent)
						}
					}
					readWholeLine(p, line)
					for _, r := range p.base().records {
						found[r.ID] = max(found[r.ID], r.Usage.Output)
					}
				}
				return found
			}
			if whole, resumed := outputs(-1), outputs(int(stop)); !maps.Equal(whole, resumed) {
				t.Errorf("%s gave %v, but %v when resumed", agent, whole, resumed)
			}
		}
	})
}
