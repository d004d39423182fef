package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// printer writes text for people. Control characters in whatever it is given
// are spelled out, so only [printer.Styled] can act on the terminal.
type printer struct {
	// Width is the terminal's, in columns, and zero if the output is no terminal.
	Width int

	out     *bufio.Writer
	pending strings.Builder // held back so that no character is judged by half its bytes
	color   bool
}

// style is the parameter of an SGR escape sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func newPrinter(w io.Writer) *printer {
	width := terminalWidth(w)
	color := width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{Width: width, out: bufio.NewWriter(w), color: color}
}

func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Write implements [io.Writer].
func (p *printer) Write(text []byte) (int, error) {
	return p.pending.Write(text)
}

// Printf formats like [fmt.Printf].
func (p *printer) Printf(format string, args ...any) {
	fmt.Fprintf(&p.pending, format, args...)
}

// Styled is Printf in a style, where the terminal shows styles.
func (p *printer) Styled(s style, format string, args ...any) {
	if p.color {
		p.raw("\x1b[" + string(s) + "m")
		defer p.raw("\x1b[0m")
	}
	p.Printf(format, args...)
}

// Verbatim prints text byte for byte into a pipe or file, and harmlessly on a
// terminal. It is for what programs consume: packs, source, CSV.
func (p *printer) Verbatim(text string) {
	if p.Width > 0 {
		p.pending.WriteString(text)
		return
	}
	p.raw(text)
}

// Flush writes what has been printed, and reports the first failure to write.
func (p *printer) Flush() error {
	p.raw("")
	return p.out.Flush()
}

func (p *printer) raw(text string) {
	// The buffered writer keeps its first error for Flush.
	_, _ = p.out.WriteString(termtext.Harmless(p.pending.String()))
	_, _ = p.out.WriteString(text)
	p.pending.Reset()
}
