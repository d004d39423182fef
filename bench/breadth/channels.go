package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

// A channel is one of the interfaces. Each reads a whole answer, but decodes none.
type channel struct {
	name string
	send func(call) error
}

var errNotOffered = errors.New("the interface does not offer this")

const ownerToken = "only-for-this-benchmark"

func (p *project) openChannels() (channels []channel, stop func(), err error) {
	var servers []*exec.Cmd
	stop = func() {
		for _, server := range servers {
			if server.Process != nil {
				_ = server.Process.Signal(os.Interrupt)
				_ = server.Wait()
			}
		}
	}
	channels = []channel{{"Shell", func(c call) error { return p.shell(c.input, c.args...) }}}
	for _, s := range []struct {
		name string
		args []string
		open func(*exec.Cmd) (func(call) error, error)
	}{
		{"LSP", []string{"lsp"}, p.openLSP},
		{"MCP", []string{"mcp"}, openMCP},
		{"HTTP", []string{"serve", "--listen", "127.0.0.1:0"}, openHTTP},
		{"Go", nil, p.openEngine},
	} {
		server := p.command("", s.args...)
		servers = append(servers, server)
		send, err := s.open(server)
		if err == nil { // These also wait until it has started.
			err = errors.Join(send(call{operation: "find", request: object{"query": "a"}}), send(call{operation: "recall", request: object{"query": "a"}}))
		}
		if err != nil {
			return nil, stop, fmt.Errorf("starting %s: %w", s.name, err)
		}
		channels = append(channels, channel{s.name, func(c call) error {
			if c.operation == "" {
				return errNotOffered
			}
			return send(c)
		}})
	}
	return channels, stop, nil
}

func (p *project) openEngine(*exec.Cmd) (func(call) error, error) {
	return func(c call) error {
		_, err := p.engine.Call(context.Background(), engine.Person, c.operation, json.RawMessage(jsonOf(c.request)))
		return err
	}, nil
}

func openHTTP(server *exec.Cmd) (func(call) error, error) {
	log, err := server.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	address := ""
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return func(c call) error {
		request, err := http.NewRequest(http.MethodPost, address+"/v1/"+c.operation, strings.NewReader(jsonOf(c.request)))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+ownerToken)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", response.Status, body)
		}
		return err
	}, nil
}

// A peer speaks JSON-RPC with a server, in lines or, as LSP does, under headers.
type peer struct {
	to      io.Writer
	from    *bufio.Reader
	headers bool
}

func startPeer(server *exec.Cmd, headers bool) (*peer, error) {
	to, toErr := server.StdinPipe()
	from, fromErr := server.StdoutPipe()
	if err := errors.Join(toErr, fromErr); err != nil {
		return nil, err
	}
	return &peer{to, bufio.NewReader(from), headers}, server.Start()
}

func (p *peer) write(message object) (err error) {
	message["jsonrpc"] = "2.0"
	if text := jsonOf(message); p.headers {
		_, err = fmt.Fprintf(p.to, "Content-Length: %d\r\n\r\n%s", len(text), text)
	} else {
		_, err = fmt.Fprintln(p.to, text)
	}
	return err
}

func (p *peer) read() ([]byte, error) {
	line, err := p.from.ReadBytes('\n')
	if err != nil || !p.headers {
		return line, err
	}
	size := 0
	if _, err := fmt.Sscanf(string(line), "Content-Length: %d", &size); err != nil {
		return nil, err
	}
	body := make([]byte, len("\r\n")+size)
	_, err = io.ReadFull(p.from, body)
	return body, err
}

func (p *peer) ask(method string, params object) error {
	if err := p.write(object{"id": 1, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		answer, err := p.read()
		switch head := answer[:min(len(answer), 48)]; {
		case err != nil:
			return err
		case bytes.Contains(head, []byte(`"error"`)) || bytes.Contains(answer[max(len(answer)-48, 0):], []byte(`"isError":true`)):
			return errors.New(string(answer))
		case !bytes.Contains(head, []byte(`"method"`)):
			return nil
		}
	}
}

func (p *project) openLSP(server *exec.Cmd) (func(call) error, error) {
	editor, err := startPeer(server, true)
	if err != nil {
		return nil, err
	}
	err = editor.ask("initialize", object{"rootUri": "file://" + p.root, "capabilities": object{}})
	return func(c call) error {
		command, second, isCompound := strings.Cut(c.operation, "_")
		if isCompound {
			command += strings.ToUpper(second[:1]) + second[1:]
		}
		return editor.ask("workspace/executeCommand", object{"command": "ctx." + command, "arguments": []any{c.request}})
	}, errors.Join(err, editor.write(object{"method": "initialized", "params": object{}}))
}

func openMCP(server *exec.Cmd) (func(call) error, error) {
	agent, err := startPeer(server, false)
	if err != nil {
		return nil, err
	}
	err = agent.ask("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}})
	return func(c call) error {
		if !slices.Contains([]string{"context", "find", "show", "impact", "recall", "remember", "budget"}, c.operation) {
			return errNotOffered
		}
		return agent.ask("tools/call", object{"name": c.operation, "arguments": c.request})
	}, errors.Join(err, agent.write(object{"method": "notifications/initialized"}))
}
