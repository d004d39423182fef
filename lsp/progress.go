package lsp

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.lsp.dev/protocol"
)

const (
	// progressInterval is also how long indexing goes on before it is shown at all.
	progressInterval = 200 * time.Millisecond
	// patience is how long a hover or a lens waits for the map. Editors show a
	// hover only once every server has answered.
	patience = 2 * time.Second
)

// progress follows the indexing of one workspace.
type progress struct {
	server *server

	mu          sync.Mutex
	started     time.Time // zero when idle
	done, total int
}

// report is the map's callback.
func (p *progress) report(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
}

// during runs index, and shows the editor how it is going if it takes long.
func (p *progress) during(ctx context.Context, title string, index func()) {
	p.mu.Lock()
	p.started, p.done, p.total = time.Now(), 0, 0
	p.mu.Unlock()
	ctx, finish := context.WithCancel(ctx)
	defer func() {
		finish()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.started = time.Time{}
	}()
	if p.server.client.canShowProgress {
		p.server.background("showing progress", func(context.Context) { p.show(ctx, title) })
	}
	index()
}

func (p *progress) show(ctx context.Context, title string) {
	if !sleep(ctx, progressInterval) {
		return
	}
	s := p.server
	token := protocol.String(fmt.Sprint("ctx-lsp/", s.lastProgress.Add(1)))
	if s.ask(s.ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
		return
	}
	send := func(value any) {
		s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: rawJSON(value)})
	}
	message, percent := p.describe()
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Message: &message, Percentage: &percent})
	for sleep(ctx, progressInterval) {
		message, percent = p.describe()
		send(protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: &percent})
	}
	send(protocol.WorkDoneProgressEnd{Kind: "end"})
}

func (p *progress) describe() (message string, percent uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return "looking for files", 0
	}
	return fmt.Sprintf("%d of %d files", p.done, p.total), uint32(100 * p.done / p.total)
}

// deadline is when a request should stop waiting for the map. Once indexing has
// run for long, that is at once.
func (p *progress) deadline() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started.IsZero() {
		return time.Now().Add(patience)
	}
	return p.started.Add(patience)
}
