package lsp

import (
	"context"
	"fmt"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

func assembleContext(ctx context.Context, c *call) (any, error) {
	if c.path != "" && !c.has("files", "diff", "revision") {
		// With a task, a file that the map leaves out is no reason to fail.
		if mapped, err := c.server.insights(c.engine).IsMapped(ctx, c.path); err != nil {
			return nil, err
		} else if mapped || !c.has("task") {
			c.fields["files"] = []string{c.lines()}
		}
	}
	pack, err := operate[engine.ContextResult](ctx, c, "context")
	if err != nil {
		return nil, err
	}
	return pack, c.present(ctx, "context.md", pack.Text)
}

// lines returns the call's place as PATH, PATH:LINE or PATH:FIRST-LAST.
func (c *call) lines() string {
	span := int(c.selection.End.Line) - int(c.selection.Start.Line)
	if c.selection.End.Character == 0 {
		span-- // whole lines were selected
	}
	switch {
	case c.line == 0:
		return c.path
	case span <= 0:
		return fmt.Sprintf("%s:%d", c.path, c.line)
	default:
		return fmt.Sprintf("%s:%d-%d", c.path, c.line, c.line+span)
	}
}
