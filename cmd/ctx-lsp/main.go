// Command ctx-lsp gives coding assistants a memory, a map of the code and a meter.
package main

import (
	"os"

	"github.com/ctx-lsp/ctx-lsp/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
