package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

func ExampleEngine_Run() {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "tax.py"), []byte("def tax_rate():\n    return 0.19\n"), 0o644); err != nil {
		log.Fatal(err)
	}
	// A real one would send prompt.System and prompt.Messages to a provider.
	model := func(_ context.Context, prompt engine.Prompt) (engine.Reply, error) {
		_, rate, _ := strings.Cut(prompt.Messages[0].Content, "return ")
		return engine.Reply{Text: "It is " + strings.Fields(rate)[0] + ".", Usage: meter.Usage{Input: 80, Output: 6}}, nil
	}

	own := filepath.Join(dir, ".ctx") // Without WithDirs, the user's settings and data are used.
	e, err := engine.Open(dir, engine.WithDirs(own, own, own))
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()
	result, err := e.Run(context.Background(), engine.RunRequest{Feature: "support", Task: "What is the tax rate?"}, model)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text, result.Items[0].Path, result.Usage.Output)
	// Output: It is 0.19. tax.py 6
}
