package wire

import (
	"bytes"
	"mime"
)

// maxKept bounds the event, or the whole reply, that is kept to be read. What is longer passes unread.
const maxKept = 64 << 20

// Tap reads a reply's body on its way to the client.
type Tap struct {
	// HideUsage takes out the chunk that [Request.WithUsage] asked for and the client did not.
	HideUsage bool

	reply     *Reply
	streaming bool
	decided   bool
	events    bool

	kept     []byte // the event or the body so far
	overflow bool
	line     int  // where in kept the current line starts
	scanned  int  // how much of kept has been searched for line ends
	afterCR  bool // the last line ended with CR, so a LF belongs to it
	hidden   bool // the last event was taken out
	data     []byte
	out      []byte
}

// NewTap returns a tap that fills reply. Streaming says whether a stream was asked for.
func NewTap(reply *Reply, streaming bool, contentType string) *Tap {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	events := mediaType == "text/event-stream"
	return &Tap{reply: reply, streaming: streaming || events, events: events, decided: events || !streaming}
}

// Streaming reports whether bytes are passed on as they come. A reply that is
// no stream is held until its end, so that it can be recorded before it is seen.
func (t *Tap) Streaming() bool { return t.streaming }

// Pass reads a chunk, and returns what may be sent on now. That is valid until the next call.
func (t *Tap) Pass(chunk []byte) []byte {
	if t.overflow {
		return chunk
	}
	t.kept, t.out = append(t.kept, chunk...), t.out[:0]
	if start := bytes.TrimLeft(chunk, " \t\r\n"); !t.decided && len(start) > 0 { // Not every server labels its streams.
		t.decided, t.events = true, start[0] != '{' && start[0] != '['
		if t.HideUsage && !t.events {
			return t.kept // with the blank space that was held until now
		}
	}
	holding := t.holding()
	if t.events {
		t.readEvents()
	}
	if len(t.kept) > maxKept {
		if holding {
			t.out = append(t.out, t.kept...)
		}
		t.kept, t.data, t.line, t.overflow = nil, nil, 0, true
	}
	if holding {
		return t.out
	}
	return chunk
}

func (t *Tap) holding() bool { return !t.streaming || t.HideUsage && (t.events || !t.decided) }

// End reads and returns what is left. Whole says that the body was not cut short.
func (t *Tap) End(whole bool) []byte {
	switch {
	case t.events && whole: // The last event may lack its blank line.
		t.takeLine(t.kept[t.line:])
		t.dispatch()
	case !t.events:
		t.reply.read(t.kept)
	}
	t.reply.Done = t.reply.Done || whole && (!t.events || t.reply.finished || t.overflow)
	if t.holding() {
		return t.kept
	}
	return nil
}

// readEvents moves each complete event from kept to out. A line ends with LF, CRLF or CR.
func (t *Tap) readEvents() {
	start := 0 // of the current event
	for t.scanned < len(t.kept) {
		if t.afterCR && t.kept[t.scanned] == '\n' {
			t.scanned++
			if t.line == start { // It completes the blank line that ended the last event.
				t.emit(t.kept[start:t.scanned])
				start = t.scanned
			}
			t.line = t.scanned
		}
		t.afterCR = false
		end := bytes.IndexAny(t.kept[t.scanned:], "\r\n")
		if end < 0 {
			t.scanned = len(t.kept)
			break
		}
		end += t.scanned
		line := t.kept[t.line:end]
		t.afterCR, t.scanned, t.line = t.kept[end] == '\r', end+1, end+1
		if t.takeLine(line); len(line) == 0 {
			t.hidden = t.dispatch() && t.HideUsage
			t.emit(t.kept[start:t.scanned])
			start = t.scanned
		}
	}
	if start > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[start:])]
		t.line, t.scanned = t.line-start, t.scanned-start
	}
}

func (t *Tap) emit(event []byte) {
	if t.HideUsage && !t.hidden {
		t.out = append(t.out, event...)
	}
}

func (t *Tap) takeLine(line []byte) {
	if data, ok := bytes.CutPrefix(bytes.TrimPrefix(line, []byte("\ufeff")), []byte("data:")); ok {
		t.data = append(append(t.data, data...), '\n')
	}
}

func (t *Tap) dispatch() (onlyUsage bool) {
	if len(t.data) > 0 {
		onlyUsage = t.reply.read(t.data)
		t.data = t.data[:0]
	}
	return onlyUsage
}
