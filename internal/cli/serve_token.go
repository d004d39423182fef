package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/httpapi"
)

type newToken struct {
	Token string `json:"token"`
	httpapi.Holder
}

type tokenList struct {
	Tokens []httpapi.Holder `json:"tokens"`
}

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Manage the service's tokens; changes hold at once"}

	add := &cobra.Command{Use: "add PERSON", Short: "Make a token, and print it this once", Args: cobra.ExactArgs(1)}
	forAgent := add.Flags().Bool("agent", false, "for the person's agent, which cannot confirm a memory or raise a budget")
	withResult(add, withTokens(func(tokens *httpapi.Tokens, args []string) (*newToken, error) {
		role := httpapi.Person
		if *forAgent {
			role = httpapi.Agent
		}
		token, holder, err := tokens.Add(args[0], role)
		if err != nil {
			return nil, err
		}
		return &newToken{Token: token, Holder: holder}, nil
	}), func(p *printer, r *newToken) { p.Printf("%s\n", r.Token) })

	list := &cobra.Command{Use: "list", Short: "List who holds a token", Args: cobra.NoArgs}
	withResult(list, withTokens(func(tokens *httpapi.Tokens, _ []string) (*tokenList, error) {
		holders, err := tokens.List()
		return &tokenList{holders}, err
	}), func(p *printer, r *tokenList) {
		if renderTokens(p, "", r); len(r.Tokens) == 0 {
			p.Printf("Only the owner has a token. Add one with `ctx-lsp serve token add PERSON`.\n")
		}
	})

	revoke := &cobra.Command{Use: "revoke ID|PERSON", Short: "End one token, or all of a person's", Args: cobra.ExactArgs(1)}
	withResult(revoke, withTokens(func(tokens *httpapi.Tokens, args []string) (*tokenList, error) {
		holders, err := tokens.Revoke(args[0])
		return &tokenList{holders}, err
	}), func(p *printer, r *tokenList) { renderTokens(p, "Revoked ", r) })

	cmd.AddCommand(add, list, revoke)
	return cmd
}

func withTokens[Result any](use func(*httpapi.Tokens, []string) (*Result, error)) func(context.Context, *invocation) (*Result, error) {
	return func(_ context.Context, in *invocation) (*Result, error) {
		dirs, err := config.UserDirs()
		if err != nil {
			return nil, err
		}
		return use(httpapi.OpenTokens(dirs), in.args)
	}
}

func renderTokens(p *printer, prefix string, list *tokenList) {
	for _, holder := range list.Tokens {
		p.Printf("%s%s  %s  %-6s  %s\n", prefix, holder.ID, holder.Created.Local().Format(time.DateOnly), holder.Role, holder.Person)
	}
}
