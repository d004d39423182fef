package agentlog

import (
	"database/sql"
	"fmt"
	"os"
	"testing"
	"time"
)

func geminiReply(second int, id, rest string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"gemini","content":"ok","model":"pro",%s}`, id, stamp(second), rest)
}

func geminiStory() (log string, want []string) {
	const tokens = `"tokens":{"input":1000,"output":50,"cached":600,"thoughts":30,"tool":5,"total":1085}`
	final := geminiReply(2, "a", tokens+`,"toolCalls":[{"id":"c","name":"replace","args":{},"status":"success","result":[{"functionResponse":{}}]}]`)
	return lines(
		`{"sessionId":"g1","projectHash":"abc"}`,
		`{"id":"u","timestamp":"`+stamp(1)+`","type":"user","content":[{"text":"go"}]}`,
		geminiReply(2, "a", `"tokens":null`), geminiReply(2, "a", tokens), final,
		geminiReply(3, "b", `"tokens":{"input":9,"output":1}`),
		`{"$rewindTo":"b"}`, `{"$set":{"messages":[`+final+`]}}`,
		`{"id":"e","timestamp":"`+stamp(4)+`","type":"error","content":"quota"}`,
	), []string{"00:02 g1 pro edit 405/600/0/0/80", "00:03 g1 pro edit 9/0/0/0/1", "00:04 g1 pro edit 0/0/0/0/0 failed"}
}

func TestGemini(t *testing.T) {
	h := newHome(t)
	log, want := geminiStory()
	h.write(".gemini/tmp/app/.project_root", "/work/app\n")
	h.write(".gemini/tmp/app/logs.json", "[]")
	h.write(".gemini/tmp/app/chats/session-1.json", "{\n \"sessionId\": \"g1\",\n \"messages\": [\n"+geminiReply(3, "b", `"tokens": {"input": 9, "output": 1}`)+"\n]\n}")
	h.write(".gemini/tmp/app/chats/session-1.jsonl", log)
	h.write(".gemini/tmp/app/chats/g1/child.jsonl", lines(`{"sessionId":"child","kind":"subagent"}`, geminiReply(9, "s", `"tokens":{"input":2,"output":3}`)))
	h.want(append(want, "00:09 g1 pro chat 2/0/0/0/3")...)
	if summary, project := h.read(), h.records()[0].Project; summary.UnreadableLines+summary.UnknownLines != 0 || project != "/work/app" {
		t.Errorf("got %+v in project %q", summary, project)
	}
}

func TestOpenCode(t *testing.T) {
	h := newHome(t)
	millis := func(second int) int64 { return time.Date(2026, 6, 1, 10, 0, second, 0, time.UTC).UnixMilli() }
	reply := func(second, output int, rest string) string {
		return fmt.Sprintf(`{%s,"time":{"created":%d,"completed":%d},"tokens":{"input":100,"output":%d,"reasoning":5,"cache":{"read":700,"write":20}}}`,
			rest, millis(second), millis(second+2), output)
	}
	const older = `"role":"assistant","sessionID":"ses","modelID":"sonnet","providerID":"anthropic"`
	h.write(".local/share/opencode/storage/message/ses/msg_1.json", reply(1, 10, older))
	h.write(".local/share/opencode/auth.json", "not for us")
	database, err := sql.Open("sqlite", h.path(".local/share/opencode/opencode.db"))
	h.must(err)
	defer database.Close()
	run := func(query string, args ...any) {
		_, err := database.Exec(query, args...)
		h.must(err)
	}
	run(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, time_created INTEGER);
		CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
		CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, data TEXT);
		CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, time_updated INTEGER, data TEXT);
		INSERT INTO session VALUES ('ses', NULL, '/app', 1), ('child', 'ses', '/app', 1), ('fork', NULL, '/app', 1790000000000);
		INSERT INTO part VALUES ('p', 'msg_1', '{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"pytest"},"output":"ok"}}')`)
	message := func(id, session string, second int, data string) {
		run(`INSERT OR REPLACE INTO message VALUES (?, ?, ?, ?, ?)`, id, session, millis(second), millis(second), data)
	}
	message("msg_1", "ses", 1, reply(1, 10, older))
	message("msg_2", "child", 5, reply(5, 1, older))
	message("msg_3", "fork", 1, reply(1, 10, older))
	message("msg_4", "ses", 7, "{broken")
	run(`INSERT INTO session_message VALUES ('v2', 'ses', 'assistant', 1, ?, ?)`, millis(8),
		reply(8, 3, `"model":{"id":"qwen","providerID":"ollama"},"error":{"type":"aborted"},"content":[{"type":"tool","name":"edit","state":{"input":{}}}]`))
	if summary := h.read(); summary.UnreadableLines != 1 || len(summary.Problems) > 0 {
		t.Errorf("got %+v, want one unreadable row", summary)
	}
	message("msg_2", "child", 9, reply(5, 40, older)) // The reply has streamed on.
	h.want("00:01 ses sonnet test 100/700/20/0/15", "00:05 ses sonnet chat 100/700/20/0/45", "00:08 ses qwen edit 100/700/20/0/8 local failed")
	if r := h.records()[0]; r.Latency != 2*time.Second || r.Project != "/app" {
		t.Errorf("got %+v", r)
	}

	h.must(os.WriteFile(h.path(".local/share/opencode/opencode-beta.db"), []byte("this is no database, and it is long enough to tell"), 0o600))
	if summary := h.read(); len(summary.Problems) != 1 {
		t.Errorf("got %+v, want one problem", summary)
	}
}
