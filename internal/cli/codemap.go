package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/location"
)

const symbolHelp = `A SYMBOL is a name with as much before it as tells it apart: Place, Service.Place,
orders.Service.Place. PATH, PATH:LINE, PATH:FIRST-LAST and PATH:Name work too, with
as much of the path's end as tells it apart. An ambiguous one lists the candidates.`

// renderText prints the text that a result makes of itself.
func renderText[Result fmt.Stringer](p *printer, r Result) { p.Printf("%s", r.String()) }

// target is [invocation.existingPlace] for an argument that may be a symbol, as a bare word is.
func (in *invocation) target(arg string) (string, error) {
	if !strings.ContainsAny(arg, `./\`) {
		return arg, nil
	}
	return in.existingPlace(arg)
}

// existingPlace is [invocation.existingPath] for the path of PATH, PATH:LINE or PATH:Name.
func (in *invocation) existingPlace(place string) (string, error) {
	path, _, _ := location.Split(place)
	drive := len(filepath.VolumeName(path))
	if at := strings.Index(path[drive:], ":"); at > 0 {
		path = path[:drive+at]
	}
	existing, err := in.existingPath(path)
	return existing + place[len(path):], err
}

// existingPath makes a path relative to the root if it names something from the
// working directory, with a final slash for a folder. Any other stays as it is.
func (in *invocation) existingPath(path string) (string, error) {
	absolute, err := in.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return path, nil
	}
	if path, err = in.Rel(absolute); info.IsDir() {
		path += "/"
	}
	return path, err
}

// addFormatFlag lets a command draw a picture.
func addFormatFlag(cmd *cobra.Command, format *string) {
	cmd.Flags().StringVar(format, "format", "", "draw a picture in `FORMAT`: mermaid or dot")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{engine.Mermaid, engine.DOT}, cobra.ShellCompDirectiveNoFileComp))
}

// completeSymbols offers the names of symbols, or leaves a path to the shell.
func completeSymbols(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	e, err := engine.Open(cmd.Flag(dirFlag).Value.String())
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	defer e.Close()
	const patience, most = 3 * time.Second, 200
	ctx, cancel := context.WithTimeout(cmd.Context(), patience)
	defer cancel()
	snap, err := e.Snapshot(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return snap.Complete(typed, most), cobra.ShellCompDirectiveKeepOrder
}

// withIndexProgress tells of an index that takes long: on a terminal in a line
// that counts and then vanishes, and elsewhere in one line that stays.
func withIndexProgress(stderr io.Writer) engine.Option {
	return engine.WithIndexProgress(indexProgress(stderr, terminalWidth(stderr) > 0, time.Now))
}

func indexProgress(stderr io.Writer, terminal bool, now func() time.Time) func(done, total int) {
	const patience, interval, eraseLine = 500 * time.Millisecond, 100 * time.Millisecond, "\r\x1b[K"
	var due time.Time
	shown := false
	return func(done, total int) {
		if done == 1 {
			due, shown = now().Add(patience), false
		}
		switch {
		case done == total && shown && terminal:
			fmt.Fprint(stderr, eraseLine)
		case done == total || now().Before(due):
		case terminal:
			fmt.Fprintf(stderr, "%sIndexing: %d of %d files", eraseLine, done, total)
			due, shown = now().Add(interval), true
		case !shown:
			fmt.Fprintf(stderr, "ctx-lsp: indexing %d files; later runs read only what changed\n", total)
			shown = true
		}
	}
}
