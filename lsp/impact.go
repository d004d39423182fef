package lsp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/lsp/internal/insight"
)

// impactResult adds what an editor needs to list an impact and jump into it.
type impactResult struct {
	*engine.ImpactResult
	Root    string `json:"root"`
	Summary string `json:"summary"`
}

func impact(ctx context.Context, c *call) (any, error) {
	if !c.has("symbol", "diff", "revision") {
		symbol, err := c.symbol(ctx)
		if err != nil {
			return nil, err
		}
		c.fields["symbol"] = symbol
	}
	result, err := operate[engine.ImpactResult](ctx, c, "impact")
	if err != nil {
		return nil, err
	}
	text := result.String()
	if asked, _ := c.fields["symbol"].(string); asked != "" && len(result.Changed) == 1 {
		// A person knows it by its name, not by the path that makes the request exact.
		text = strings.Replace(text, asked, cmp.Or(result.Changed[0].Qualified, asked), 1)
	}
	summary, _, _ := strings.Cut(text, "\n")
	return impactResult{result, c.engine.Root(), summary}, c.present(ctx, "impact.txt", text)
}

// symbol names what the call starts from: the symbol whose name is under the
// cursor, else the one around it, else the file.
func (c *call) symbol(ctx context.Context) (string, error) {
	if c.line == 0 {
		return c.path, nil
	}
	buffer := insight.Buffer{Path: c.path, Text: string(c.text)}
	symbol, err := c.server.insights(c.engine).SymbolAt(ctx, buffer, c.text.offset(c.selection.Start))
	if symbol == "" {
		symbol = fmt.Sprintf("%s:%d", c.path, c.line)
	}
	return symbol, err
}
