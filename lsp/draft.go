package lsp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const draftTemplate = `

<!-- Write what was decided and why, and save. It will be remembered%s.
     Saving again replaces it; an empty draft stores nothing. -->
`

// drafts are decisions that the user writes in a document, since LSP has no input box.
type drafts struct {
	mu   sync.Mutex // held while one is stored, so that each save counts once
	open []*draft
}

type draft struct {
	file      string
	workspace *workspace
	request   map[string]any
	text      string // as last read
	unstored  bool   // storing that text failed
	memoryID  string // of the last text that was stored
}

func (c *call) openDraft(ctx context.Context) (any, error) {
	about := ""
	if c.path != "" {
		about = " for " + strings.ReplaceAll(excerpt(c.lines(), 200), ">", "")
	}
	file, err := c.server.scratch.write("decision.md", fmt.Sprintf(draftTemplate, about))
	if err != nil {
		return nil, err
	}
	all := &c.server.drafts
	all.mu.Lock()
	all.open = append(all.open, &draft{file: file, workspace: c.workspace, request: c.fields})
	all.mu.Unlock()
	return map[string]string{"draft": file}, c.server.open(ctx, file)
}

// readDrafts stores the drafts that have been saved since it last ran. It reads
// the disk, because an editor may not attach this server to a Markdown file.
func (s *server) readDrafts(ctx context.Context) {
	s.drafts.mu.Lock()
	defer s.drafts.mu.Unlock()
	for _, d := range s.drafts.open {
		saved, err := os.ReadFile(d.file)
		if err != nil {
			continue // the editor may be replacing it
		}
		text := strings.ReplaceAll(textfile.Decode(saved), "\r\n", "\n")
		text = strings.TrimSpace(draftHelp().ReplaceAllString(text, ""))
		if text == "" || text == d.text {
			continue
		}
		d.text = text
		// Saving and quitting at once must not lose it.
		err = d.store(context.WithoutCancel(ctx), s)
		if d.unstored = err != nil; d.unstored {
			s.showMessage(protocol.MessageTypeError, fmt.Sprintf("the draft was not stored: %v. It stays in %s", err, d.file))
		}
	}
}

func (all *drafts) anyUnstored() bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.ContainsFunc(all.open, func(d *draft) bool { return d.unstored })
}

var draftHelp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<!-- Write what was decided.*?-->`)
})

func (d *draft) store(ctx context.Context, s *server) error {
	e, err := d.workspace.acquire()
	if err != nil {
		return err
	}
	defer e.release()
	c := &call{server: s, workspace: d.workspace, engine: e.Engine, fields: maps.Clone(d.request), show: true}
	c.fields["text"] = d.text
	if d.memoryID != "" {
		c.fields["replaces"] = []string{d.memoryID}
	}
	stored, err := c.store(ctx)
	if err == nil && !stored.Repeated { // one that was there before is not the draft's to replace
		d.memoryID = stored.Memory.ID
	}
	return err
}
