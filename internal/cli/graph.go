package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

func graphCommand() *cobra.Command {
	var request engine.GraphRequest
	cmd := &cobra.Command{
		Use:   "graph [SYMBOL | PATH]",
		Short: "Print the graph of symbols as JSON, or draw a part of it",
		Long: `Graph prints symbols and the edges between them as JSON: the whole project's, or
those around a symbol, file or folder.

With --format it draws the main symbols around its argument. For a folder that holds
several modules, or for the whole project, it draws the modules.

` + symbolHelp,
		Example: `  ctx-lsp graph > graph.json
  ctx-lsp graph --format mermaid
  ctx-lsp graph Service.Place --depth 2 --format dot | dot -Tsvg > place.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSymbols,
	}
	cmd.Flags().IntVar(&request.Depth, "depth", 1, "follow `N` edges from the argument, either way")
	addFormatFlag(cmd, &request.Format)
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON, even if it is a picture")
	return withEngine(cmd, func(ctx context.Context, in *invocation) (err error) {
		if len(in.args) > 0 {
			if request.Symbol, err = in.target(in.args[0]); err != nil {
				return err
			}
		}
		result, err := in.Graph(ctx, request)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		switch {
		case result.Picture != "" && !*asJSON:
			_, err = io.WriteString(out, result.Picture)
			return err
		case result.Picture != "":
			return writeJSON(out, result)
		}
		return writeGraph(out, result)
	})
}

// writeGraph encodes a piece at a time, since the whole text can take hundreds of megabytes.
func writeGraph(out io.Writer, graph *engine.GraphResult) error {
	w := bufio.NewWriter(out)
	_, _ = w.WriteString(`{"symbols":[`) // the writer keeps its first error for Flush
	symbolsErr := writeElements(w, graph.Symbols)
	_, _ = w.WriteString(`],"edges":[`)
	edgesErr := writeElements(w, graph.Edges)
	_, _ = w.WriteString("]}\n")
	return errors.Join(symbolsErr, edgesErr, w.Flush())
}

// writeElements writes the inside of a JSON array, encoding some pieces side by side.
func writeElements[T any](w *bufio.Writer, elements []T) error {
	const pieceSize, piecesAtOnce = 2048, 16
	separator := ""
	for pieces := range slices.Chunk(slices.Collect(slices.Chunk(elements, pieceSize)), piecesAtOnce) {
		arrays, errs := make([][]byte, len(pieces)), make([]error, len(pieces))
		parallel.For(len(pieces), func(i int) { arrays[i], errs[i] = json.Marshal(pieces[i]) })
		if err := errors.Join(errs...); err != nil {
			return err
		}
		for _, array := range arrays {
			_, _ = w.WriteString(separator)
			_, _ = w.Write(array[1 : len(array)-1])
			separator = ","
		}
	}
	return nil
}
