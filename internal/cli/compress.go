package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const maxConversation = 32 << 20

func compressCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compress",
		Short: "Shorten a conversation read from standard input",
		Long: `Shorten a conversation read from standard input, with no model call.

It reads and writes {"messages": [{"role", "content", ...}]}. System messages, the
latest turns and tool calls with their results stay whole; older turns become a summary.`,
		Args: cobra.NoArgs,
	}
	var request engine.CompressRequest
	cmd.Flags().IntVar(&request.MaxTokens, "max-tokens", 0, "keep it under `N` tokens (default: memory.short_term.max_tokens, 8000)")
	cmd.Flags().Float64Var(&request.Ratio, "ratio", 0, "shrink older turns to about `R` of their size (default: compression_ratio, 0.3)")
	acceptJSONFlag(cmd)
	return withEngine(cmd, func(ctx context.Context, in *invocation) error {
		if cmd.Flags().Changed("max-tokens") && request.MaxTokens == 0 || cmd.Flags().Changed("ratio") && request.Ratio == 0 {
			return engine.Invalidf("--max-tokens and --ratio must be above 0")
		}
		input, err := in.ReadInput(maxConversation)
		if err != nil {
			return err
		}
		// Other fields, such as a request's model and tools, pass through.
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(textfile.Decode(input)), &fields) != nil || len(fields["messages"]) == 0 || fields["messages"][0] != '[' {
			return errors.New(`standard input is not JSON of the form {"messages": [...]}`)
		}
		if err := json.Unmarshal(fields["messages"], &request.Messages); err != nil {
			return err
		}
		result, err := in.Compress(ctx, request)
		if err != nil {
			return err
		}
		output := map[string]any{"messages": result.Messages}
		for name, value := range fields {
			if name != "messages" {
				output[name] = value
			}
		}
		return writeJSON(cmd.OutOrStdout(), output)
	})
}
