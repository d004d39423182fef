package mcp

import (
	"context"
	"fmt"
	"os/exec"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Probe starts a server as an agent would, calls a tool, and returns how many tools there are.
func Probe(ctx context.Context, server *exec.Cmd) (int, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "ctx-lsp doctor"}, nil)
	session, err := client.Connect(ctx, &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return 0, err
	}
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "budget"})
	if err == nil && result.IsError {
		err = fmt.Errorf("the budget tool failed: %s", result.Content[0].(*sdk.TextContent).Text)
	}
	return len(list.Tools), err
}
