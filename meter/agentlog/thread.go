package agentlog

import (
	"slices"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Logs give the size of each message but tokens only for the whole input, so
// the split is in proportion to bytes, around a system prompt that is not logged.
const (
	bytesPerToken = 4
	imageBytes    = 1500 * bytesPerToken
	// maxItemBytes is about where agents cut a result before the model sees it.
	maxItemBytes = 100_000
	// maxSystemTokens keeps a history that the log lacks from passing for a system prompt.
	maxSystemTokens = 40_000
	// recentCalls bounds the tool calls that are remembered.
	recentCalls = 16
)

// thread follows one conversation, whichever agent logged it. Its exported
// fields are saved in the log's bookmark, so they hold no text of the conversation.
type thread struct {
	Session string `json:",omitempty"`
	Dir     string `json:",omitempty"`
	Model   string `json:",omitempty"`
	Tier    string `json:",omitempty"`

	// Bytes is the size of each part of the context. System is in tokens, and
	// is what the first request's input had beyond the logged bytes.
	Bytes  [len(meter.Split{})]int64
	System int64 `json:",omitempty"`
	// Sent is Bytes as it stood when the reply now being logged was requested.
	Sent     [len(meter.Split{})]int64
	Replying bool `json:",omitempty"`

	// Task and Retry describe the reply now being logged.
	Task  toolcall.Task `json:",omitempty"`
	Retry bool          `json:",omitempty"`
	// TurnTask is the turn's latest, which a reply that calls no tool inherits.
	TurnTask  toolcall.Task `json:",omitempty"`
	Reviewing bool          `json:",omitempty"`

	Calls    []call   `json:",omitempty"` // awaiting their results
	Failures []uint32 `json:",omitempty"` // the calls that failed when last made

	// Last is the latest request of this turn, which later lines may amend.
	Last *meter.Record `json:",omitempty"`

	agent   string
	records []meter.Record
	last    meter.Record // what Last points to, unless it was loaded
}

type call struct {
	ID, Sum uint32
	Part    meter.Part
}

// prompt starts a turn.
func (t *thread) prompt(text []byte, size int) {
	t.Bytes[meter.History] += t.Bytes[meter.UserInput]
	t.Bytes[meter.UserInput] = 0
	t.input(meter.UserInput, size)
	t.TurnTask, t.Reviewing, t.Last, t.Replying, t.Calls = toolcall.Chat, toolcall.AsksForReview(text), nil, false, t.Calls[:0]
}

func (t *thread) input(part meter.Part, size int) {
	t.Bytes[part] += int64(min(size, maxItemBytes))
}

// beginReply marks the point at which a request was sent.
func (t *thread) beginReply() {
	t.Sent, t.Replying, t.Task, t.Retry = t.Bytes, true, toolcall.Chat, false
}

// say notes output that will be part of later requests.
func (t *thread) say(size int) {
	if !t.Replying {
		t.beginReply()
	}
	t.input(meter.History, size)
}

func (t *thread) call(id, tool, arguments []byte) {
	t.say(len(tool) + len(arguments))
	work, essence := toolcall.Classify(tool, arguments)
	c := call{ID: checksum(id), Sum: checksum(tool) ^ checksum(essence), Part: work.PartOfResult(tool)}
	t.Task = max(t.Task, work)
	t.Retry = t.Retry || slices.Contains(t.Failures, c.Sum)
	t.Calls = keepRecent(append(t.Calls, c))
}

func checksum(data []byte) uint32 { return uint32(xxh3.Hash(data)) }

func (t *thread) result(callID []byte, size int, failed bool) {
	id := checksum(callID)
	i := slices.IndexFunc(t.Calls, func(c call) bool { return c.ID == id })
	if i < 0 {
		t.input(meter.Tools, size)
		return
	}
	c := t.Calls[i]
	t.Calls = slices.Delete(t.Calls, i, i+1)
	t.input(c.Part, size)
	t.Failures = slices.DeleteFunc(t.Failures, func(sum uint32) bool { return sum == c.Sum })
	if failed {
		t.Failures = keepRecent(append(t.Failures, c.Sum))
	}
}

func keepRecent[T any](list []T) []T { return slices.Delete(list, 0, max(0, len(list)-recentCalls)) }

// compact forgets all but the standing instructions.
func (t *thread) compact() {
	memory := t.Bytes[meter.Memory]
	clear(t.Bytes[:])
	t.Bytes[meter.Memory] = min(memory, maxItemBytes)
}

// request records the reply now being logged. Recording it again amends it.
func (t *thread) request(id meter.RequestID, at time.Time, usage meter.Usage, reasoning meter.Figure) *meter.Record {
	if !t.Replying {
		t.beginReply()
	}
	if t.Task != toolcall.Chat {
		t.TurnTask = t.Task
	}
	for i := len(t.records) - 1; i >= 0 && t.records[i].Model == "" && t.records[i].Basis == meter.Unknown; i-- {
		t.records[i].Model = t.Model // An error before the first reply names no model.
	}
	t.last = t.record(id, at)
	t.last.Usage, t.last.Basis, t.last.Reasoning = usage, meter.Measured, reasoning
	t.last.Split, t.last.Retry = t.split(usage.Prompt()), t.Retry
	t.Last = &t.last
	return t.emit(t.last)
}

func (t *thread) record(id meter.RequestID, at time.Time) meter.Record {
	work := t.TurnTask
	if t.Reviewing {
		work = toolcall.Review
	}
	labels := meter.Labels{Session: t.Session, Project: t.Dir, Agent: t.agent, Task: work.String(), Model: t.Model, Tier: t.Tier}
	return meter.Record{ID: id, Time: at, Labels: labels, Source: meter.Logged}
}

func (t *thread) emit(r meter.Record) *meter.Record {
	if n := len(t.records); n > 0 && t.records[n-1].ID == r.ID && t.records[n-1].Source == r.Source {
		r.Time = t.records[n-1].Time
		if r.Usage.Output >= t.records[n-1].Usage.Output {
			t.records = t.records[:n-1]
		}
	}
	t.records = append(t.records, r)
	return &t.records[len(t.records)-1]
}

// logError records a failure that was logged with no usage.
func (t *thread) logError(key string, at time.Time) {
	r := t.record(meter.IDOf(t.agent+" error "+key), at)
	r.Failed = true
	t.emit(r)
}

// interrupt fails the request that the person cut short.
func (t *thread) interrupt(key string, at time.Time) {
	if t.Last == nil {
		t.logError(key, at)
		return
	}
	t.Last.Failed = true
	t.emit(*t.Last)
}

func (t *thread) split(prompt int64) meter.Split {
	var split meter.Split
	var logged int64
	for _, size := range t.Sent {
		logged += size
	}
	if logged == 0 || prompt == 0 || prompt > meter.MaxTokens {
		return split
	}
	unexplained := max(prompt-logged/bytesPerToken, 0)
	if t.System == 0 {
		t.System = max(min(unexplained, maxSystemTokens), 1)
	}
	system := min(t.System, prompt-min(prompt/2, logged/bytesPerToken))
	// No text is denser than a token a byte; the rest is history that the log lacks.
	scaled := min(prompt-system, logged)
	left := prompt - system
	for part, size := range t.Sent {
		split[part] = meter.Figure{Tokens: int64(float64(scaled) * float64(size) / float64(logged)), Basis: meter.Estimated}
		left -= split[part].Tokens
	}
	split[meter.SystemPrompt].Tokens += system
	split[meter.History].Tokens += max(left, 0)
	return split
}

// parseTime reads a timestamp, refusing those that no request can have.
func parseTime(raw []byte) (time.Time, bool) {
	var t time.Time
	err := t.UnmarshalText(raw)
	return t, err == nil && isPlausible(t)
}

func isPlausible(t time.Time) bool { return t.Unix() > 0 && t.Year() < 9000 }

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
