package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// tokenCount is a flag that takes tokens as limits are written: 4000 or 4k.
type tokenCount int

func addBudgetFlag(cmd *cobra.Command, budget *int, byDefault int, usage string) {
	*budget = byDefault
	cmd.Flags().Var((*tokenCount)(budget), "budget", usage)
}

func (c *tokenCount) Type() string   { return "int" }
func (c *tokenCount) String() string { return strconv.Itoa(int(*c)) }

func (c *tokenCount) Set(text string) error {
	if count, err := strconv.Atoi(text); err == nil {
		*c = tokenCount(count) // The operation says what its range is.
		return nil
	}
	limit, err := meter.ParseLimit(text)
	if err != nil || limit.Tokens == 0 {
		return errors.New("want a number of tokens, such as 4000 or 4k")
	}
	*c = tokenCount(limit.Tokens)
	return nil
}
