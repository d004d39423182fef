package agentlog

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

const codexFile = ".codex/sessions/2026/06/01/rollout-a.jsonl"

// uuid7 is an id made at a second of the story, with a six-letter name.
func uuid7(second int, name string) string {
	millis := time.Date(2026, 6, 1, 10, 0, second, 0, time.UTC).UnixMilli()
	return fmt.Sprintf("%08x-%04x-7000-8000-000000%s", millis>>16, millis&0xffff, name)
}

func codexEntry(second int, kind, payload string, args ...any) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, stamp(second), kind, fmt.Sprintf(payload, args...))
}

func codexUsage(n [3]int) string {
	return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d,"reasoning_output_tokens":0}`, n[0], n[1], n[2])
}

func codexCount(second int, total, last [3]int) string {
	return codexEntry(second, "event_msg", `"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s}`, codexUsage(total), codexUsage(last))
}

func codexResponse(second int, id string, usage [3]int) string {
	return codexEntry(second, "token_usage_record", `"response_id":%q,"usage":%s`, id, codexUsage(usage))
}

func codexStart(second int, id, parent, turn string) string {
	return lines(codexEntry(second, "session_meta", `"id":%q,"cwd":"/app","forked_from_id":%q`, id, parent),
		codexEntry(second, "turn_context", `"turn_id":%q,"model":"gpt"`, turn))
}

// codexStory stamps its lines by at, so that a fork can replay it.
func codexStory(id, turn string, at func(int) int) string {
	return codexStart(at(0), id, "", turn) + lines(
		codexEntry(at(1), "event_msg", `"type":"token_count","info":null`),
		codexEntry(at(2), "response_item", `"type":"custom_tool_call","name":"apply_patch","call_id":"c","input":"*** Begin"`),
		codexCount(at(3), [3]int{1000, 0, 50}, [3]int{1000, 0, 50}),
		codexCount(at(4), [3]int{1000, 0, 50}, [3]int{1000, 0, 50}),
		codexCount(at(5), [3]int{2500, 900, 80}, [3]int{}))
}

func codexWant() []string {
	return []string{"00:03 parent gpt edit 1000/0/0/0/50", "00:05 parent gpt edit 600/900/0/0/30"}
}

func live(second int) int { return second }

func TestCodexForks(t *testing.T) {
	parent, fork := uuid7(0, "parent"), uuid7(30, "forked")
	own := codexCount(40, [3]int{4500, 2400, 100}, [3]int{2000, 1500, 20})
	const wantOwn = "00:40 forked gpt edit 500/1500/0/0/20"
	for name, turns := range map[string][2]string{"with turn ids": {uuid7(1, "turn01"), uuid7(35, "turn02")}, "without": {}} {
		forkLog := lines(codexEntry(30, "session_meta", `"id":%q,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%q}}}`, fork, parent)) +
			codexStory(parent, turns[0], func(int) int { return 30 }) +
			lines(codexEntry(35, "turn_context", `"turn_id":%q`, turns[1]), codexEntry(36, "response_item", `"type":"function_call","name":"apply_patch"`), own)
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.write(".codex/sessions/fork.jsonl", forkLog)
			if h.read(); turns[0] != "" {
				h.want(wantOwn) // The replay is known for what it is even without the parent.
			}
			h.write(codexFile, codexStory(parent, turns[0], live))
			h.want(append(codexWant(), wantOwn)...)
		})
	}
	t.Run("history kept in the parent's file", func(t *testing.T) {
		h := newHome(t)
		h.write(codexFile, codexStart(30, fork, parent, uuid7(35, "turn02"))+lines(codexEntry(36, "response_item", `"type":"function_call","name":"apply_patch"`), own))
		h.want(wantOwn)
	})
}

func TestCodexUnrelatedThreadsWithEqualTotals(t *testing.T) {
	h := newHome(t)
	h.write(codexFile, codexStory("parent", "", live))
	h.write(".codex/sessions/b.jsonl", codexStory("other", "", func(s int) int { return s + 10 }))
	h.want(append(codexWant(), "00:13 other gpt edit 1000/0/0/0/50", "00:15 other gpt edit 600/900/0/0/30")...)
}

func TestCodexArchivedCompressedAndDeleted(t *testing.T) {
	h := newHome(t)
	log := codexStory("parent", "", live)
	h.write(codexFile, log)
	h.want(codexWant()...)
	h.must(os.Remove(h.path(codexFile)))
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed)
	h.must(err)
	fmt.Fprint(w, log+lines(codexCount(6, [3]int{70, 0, 7}, [3]int{70, 0, 7}), codexEntry(7, "event_msg", `"type":"turn_aborted"`)))
	h.must(w.Close())
	h.write(".codex/archived_sessions/rollout-a.jsonl.zst", packed.String())
	want := append(codexWant(), "00:06 parent gpt edit 70/0/0/0/7 failed")
	h.want(want...)
	h.must(os.RemoveAll(h.path(".codex")))
	h.want(want...)
}

func TestCodexResponsesAndTotalsAreNeverAdded(t *testing.T) {
	first, compaction, next := [3]int{100, 0, 10}, [3]int{900, 0, 90}, [3]int{200, 50, 20}
	for _, responseFirst := range []bool{true, false} {
		pair := func(second int, id string, usage, total [3]int) string {
			if responseFirst {
				return lines(codexResponse(second, id, usage), codexCount(second, total, usage))
			}
			return lines(codexCount(second, total, usage), codexResponse(second, id, usage))
		}
		h := newHome(t)
		h.write(codexFile, codexStart(0, "s", "", "")+pair(1, "r1", first, first)+
			lines(codexResponse(2, "r2", compaction), codexEntry(2, "compacted", `"compaction_response_id":"r2"`))+
			pair(3, "r3", next, [3]int{300, 50, 30}))
		h.want("00:01 s gpt chat 100/0/0/0/10", "00:02 s gpt compact 900/0/0/0/90", "00:03 s gpt chat 150/50/0/0/20")
	}
}
