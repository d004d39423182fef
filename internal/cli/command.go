package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const dirFlag = "dir"

// invocation is one run of a command, with the project open.
type invocation struct {
	*engine.Engine
	cmd  *cobra.Command
	args []string
}

// withEngine makes cmd open the project, run and close it.
func withEngine(cmd *cobra.Command, run func(context.Context, *invocation) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in := &invocation{cmd: cmd, args: args}
		var err error
		if in.Engine, err = engine.Open(in.dir(), engine.WithWarnings(in.warn), withIndexProgress(cmd.ErrOrStderr()), withTerminalAlerts(cmd)); err != nil {
			return err
		}
		return errors.Join(run(cmd.Context(), in), in.Close())
	}
	return cmd
}

// withResult makes cmd print what call returns: through render, or as JSON with
// --json. A result that comes with an error is printed, and the command fails.
func withResult[Result any](
	cmd *cobra.Command,
	call func(context.Context, *invocation) (*Result, error),
	render func(*printer, *Result),
) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return withEngine(cmd, func(ctx context.Context, in *invocation) error {
		result, err := call(ctx, in)
		if result == nil {
			return err
		}
		return errors.Join(err, printResult(cmd, *asJSON, result, render))
	})
}

func printResult[Result any](cmd *cobra.Command, asJSON bool, result *Result, render func(*printer, *Result)) error {
	if asJSON {
		return writeJSON(cmd.OutOrStdout(), result)
	}
	p := newPrinter(cmd.OutOrStdout())
	render(p, result)
	return p.Flush()
}

// writeJSON writes value and a line end, indented only for a terminal.
func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if terminalWidth(w) > 0 {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

func (in *invocation) dir() string {
	return in.cmd.Flag(dirFlag).Value.String()
}

// warn prints a line on standard error.
func (in *invocation) warn(message string) {
	fmt.Fprintln(in.cmd.ErrOrStderr(), "ctx-lsp:", termtext.Harmless(message))
}

// Abs resolves a path argument against --dir and the working directory.
func (in *invocation) Abs(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(in.dir(), path)
	}
	return filepath.Abs(path)
}

// ReadInput reads standard input, as [textfile.Decode] does. It refuses more
// than limit bytes, and returns at once on a signal.
func (in *invocation) ReadInput(limit int64) ([]byte, error) {
	text, err := untilSignal(in.cmd.Context(), func() ([]byte, error) { return io.ReadAll(io.LimitReader(in.cmd.InOrStdin(), limit+1)) })
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("standard input is longer than the limit of %d bytes", limit)
	}
	return []byte(textfile.Decode(text)), err
}

// untilSignal waits for a read that cannot be interrupted, and leaves it behind if ctx ends first.
func untilSignal[T any](ctx context.Context, read func() (T, error)) (none T, err error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case err := <-done:
		return value, err
	}
}
