package agentlog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlines"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// bufferSize fits a processor's cache, so lines are parsed where the read left them.
	bufferSize = 256 << 10
	// maxLine is far above the largest real lines, which hold a few images.
	maxLine = 256 << 20
	tailLen = 128
)

// verdict is what became of a line.
type verdict uint8

const (
	understood verdict = iota
	unknown
	unreadable
)

// parser turns one agent's lines into records. As JSON, it is the state to resume from.
type parser interface {
	readLine(line []byte) verdict
	base() *thread
}

func (t *thread) base() *thread { return t }

func newParser(file logFile) (parser, error) {
	switch file.agent {
	case "claude":
		return &claudeLog{thread: thread{agent: file.agent}}, nil
	case "codex":
		return &codexLog{thread: thread{agent: file.agent}}, nil
	case "gemini":
		return newGeminiLog(file.path), nil
	case "opencode":
		return &openCodeLog{thread: thread{agent: file.agent}}, nil
	}
	return nil, fmt.Errorf("cannot read the logs of an agent called %q", file.agent)
}

// reading is the outcome of reading what is new in one log. After an error,
// the records and the bookmark still agree.
type reading struct {
	file    logFile
	records []meter.Record
	mark    bookmark
	err     error
}

// logReader keeps its buffers from one log to the next.
type logReader struct {
	lines   *bufio.Reader
	long    []byte
	records []meter.Record
}

func (l *logReader) read(ctx context.Context, file logFile, mark bookmark) reading {
	r := reading{file: file, mark: mark}
	if filepath.Ext(file.path) == ".db" {
		r.mark.unreadable = 0
		r.err = readOpenCodeDB(ctx, file.path, &r)
		r.mark.unreadable = max(r.mark.unreadable, mark.unreadable) // Rows are read again, so the counts overlap.
	} else {
		r.err = l.readFile(ctx, &r)
	}
	if r.err == nil {
		r.mark.size, r.mark.modified = file.size, file.modified
	}
	return r
}

func (l *logReader) readFile(ctx context.Context, r *reading) error {
	file, err := os.Open(r.file.path)
	if err != nil {
		return err
	}
	defer file.Close()
	p, err := newParser(r.file)
	if err != nil {
		return err
	}
	kind := filepath.Ext(r.file.path)
	if r.mark.offset > 0 && (kind != ".jsonl" || tailSum(file, r.mark.offset) != r.mark.tailSum || loadState(r.mark.state, p) != nil) {
		r.mark.offset = 0
		p, _ = newParser(r.file)
	}
	if r.mark.offset == 0 {
		r.mark = bookmark{}
	}
	found := &p.base().records
	*found = l.records[:0]
	defer func() { l.records, r.records = *found, slices.Clone(*found) }()
	switch kind {
	case ".json":
		document, err := io.ReadAll(io.LimitReader(file, maxLine))
		r.mark.count(readWholeLine(p, document))
		return err
	case ".gz":
		text, err := gzip.NewReader(file)
		if err != nil {
			return err
		}
		return l.readLines(ctx, text, p, &r.mark)
	case ".zst":
		text, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer text.Close()
		return l.readLines(ctx, text, p, &r.mark)
	}
	err = l.readLines(ctx, io.NewSectionReader(file, r.mark.offset, r.file.size-r.mark.offset), p, &r.mark)
	r.mark.tailSum = tailSum(file, r.mark.offset)
	r.mark.state = saveState(p)
	return err
}

// readLines advances the bookmark over whole lines only: the agent may be writing the last.
func (l *logReader) readLines(ctx context.Context, source io.Reader, p parser, mark *bookmark) error {
	if l.lines == nil {
		l.lines = bufio.NewReaderSize(nil, bufferSize)
	}
	l.lines.Reset(source)
	mark.torn = 0
	for n := 1; ; n++ {
		line, size, err := l.nextLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		result := unreadable
		if size <= maxLine {
			result = readWholeLine(p, line)
		}
		if err != nil && result == unreadable {
			mark.torn = 1
			return nil
		}
		mark.count(result)
		mark.offset += size
		if err != nil {
			return nil
		}
		if n%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// nextLine returns a line and its size. Of a line longer than maxLine it keeps only a part.
func (l *logReader) nextLine() (line []byte, size int64, err error) {
	line, err = l.lines.ReadSlice('\n')
	if size = int64(len(line)); !errors.Is(err, bufio.ErrBufferFull) {
		return line, size, err
	}
	l.long = append(l.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = l.lines.ReadSlice('\n')
		if size += int64(len(line)); size <= maxLine {
			l.long = append(l.long, line...)
		}
	}
	return l.long, size, err
}

func readWholeLine(p parser, line []byte) verdict {
	line = jsonlines.Trim(line)
	if len(line) == 0 {
		return understood
	}
	result := unreadable
	if line[0] == '{' {
		result = p.readLine(line)
	}
	if result == unreadable && line[len(line)-1] == '}' {
		readGluedLine(p, line)
	}
	return result
}

// readGluedLine saves the whole line that an agent, restarted after a crash,
// wrote straight after a torn one. Its start is one that the agents' lines have.
func readGluedLine(p parser, line []byte) {
	for _, start := range []string{`{"parentUuid":`, `{"timestamp":`, `{"type":"assistant"`, `{"id":`} {
		if at := bytes.LastIndex(line, []byte(start)); at > 0 && p.readLine(line[at:]) == understood {
			return
		}
	}
}

func (b *bookmark) count(result verdict) {
	switch result {
	case unknown:
		b.unknown++
	case unreadable:
		b.unreadable++
	}
}

func tailSum(file *os.File, offset int64) int64 {
	tail := make([]byte, min(offset, tailLen))
	if _, err := file.ReadAt(tail, offset-int64(len(tail))); err != nil {
		return -1
	}
	return int64(checksum(tail))
}
