package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"reflect"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// answerOf returns the last answer of a server with one tool, as it is sent.
func answerOf(t *testing.T, isError bool, requests []string, middleware ...sdk.Middleware) (answer object) {
	t.Helper()
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	server.AddReceivingMiddleware(middleware...)
	server.AddTool(tool{name: "echo"}.describe(), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{IsError: isError, Content: []sdk.Content{&sdk.TextContent{Text: "a < \"b\"\n\t订单\xff"}}}, nil
	})
	ours, theirs := net.Pipe()
	defer ours.Close()
	if _, err := server.Connect(t.Context(), &sdk.IOTransport{Reader: theirs, Writer: theirs}, nil); err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(ours)
	for id, request := range requests {
		fmt.Fprintf(ours, `{"jsonrpc": "2.0", "id": %d, %s}`+"\n", id, request)
		if answer = nil; answers.Decode(&answer) != nil || answer["result"] == nil {
			t.Fatalf("%s: got %v", request, answer)
		}
	}
	return answer
}

func TestAPlainResultIsWhatTheSDKWouldSend(t *testing.T) {
	t.Parallel()
	meta, _ := json.Marshal(object{
		sdk.MetaKeyProtocolVersion: typedResultsSince, sdk.MetaKeyClientInfo: object{"name": "test", "version": "1"}, sdk.MetaKeyClientCapabilities: object{},
	})
	for _, requests := range [][]string{
		{`"method": "initialize", "params": {"protocolVersion": "2025-06-18"}`, `"method": "tools/call", "params": {"name": "echo"}`},
		{`"method": "tools/call", "params": {"name": "echo", "_meta": ` + string(meta) + `}`},
	} {
		for _, isError := range []bool{false, true} {
			if got, want := answerOf(t, isError, requests, withPlainResults), answerOf(t, isError, requests); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	}
}
