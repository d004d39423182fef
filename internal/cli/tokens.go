package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const maxCountedFile = 256 << 20

type tokenCounts struct {
	Files  []fileTokens `json:"files"`
	Tokens int          `json:"tokens"`
}

type fileTokens struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
}

func tokensCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tokens [FILE...]",
		Short: "Count the tokens in files, exactly",
		Long:  "Prints a count and a name for each file. With no file, or -, it reads standard input.",
	}
	encoding := cmd.Flags().String("encoding", "o200k_base", "count in this `NAME`: o200k_base, cl100k_base, p50k_base, r50k_base")
	return withResult(cmd, func(ctx context.Context, in *invocation) (*tokenCounts, error) {
		paths := in.args
		if len(paths) == 0 {
			paths = []string{"-"}
		}
		counts := &tokenCounts{Files: []fileTokens{}}
		var failures error
		for _, path := range paths {
			data, err := readToCount(in, path)
			if err != nil {
				failures = errors.Join(failures, err)
				continue
			}
			result, err := in.Tokens(ctx, engine.TokensRequest{Text: textfile.Decode(data), Encoding: *encoding})
			if err != nil {
				return nil, err
			}
			counts.Files = append(counts.Files, fileTokens{Path: path, Tokens: result.Tokens})
			counts.Tokens += result.Tokens
		}
		return counts, failures
	}, func(p *printer, counts *tokenCounts) {
		for _, file := range counts.Files {
			p.Printf("%d\t%s\n", file.Tokens, termtext.Line(file.Path))
		}
	})
}

func readToCount(in *invocation, path string) ([]byte, error) {
	if path == "-" {
		return in.ReadInput(maxCountedFile)
	}
	absolute, err := in.Abs(path)
	if err != nil {
		return nil, err
	}
	return textfile.ReadNamed(absolute, maxCountedFile)
}
