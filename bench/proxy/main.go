// Command proxy measures the time that the metering proxy adds to a request,
// with budgets on. Each request is sent directly and through the proxy in turn,
// to a provider on loopback that answers at once.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

const (
	token    = "benchmark"
	settings = "proxy: {upstreams: {up: %q}}\nmetering: {budget: {daily: $1000000, per_session: $1000000, per_feature: {bench: 1000000M}}}\n"
)

var (
	binary  = flag.String("binary", "ctx-lsp", "the `program` to measure")
	rounds  = flag.Int("n", 1000, "requests of each kind")
	clients = flag.Int("clients", 200, "concurrent clients in the last trial")
	source  = flag.String("text", "meter", "a `folder` whose files fill the prompts")
)

func main() {
	flag.Parse()
	text, err := readText(*source)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("request                    direct   proxied     added  added, p99  server CPU")
	for _, t := range []trial{
		{name: "Messages, 1 KB", path: "/v1/messages", body: conversation(text, 1000, false)},
		{name: "Messages, 1 KB, streamed", path: "/v1/messages", body: conversation(text, 1000, true)},
		{name: "Messages, 300 KB", path: "/v1/messages", body: conversation(text, 300_000, false)},
		{name: "Chat, 300 KB, streamed", path: "/v1/chat/completions", body: conversation(text, 300_000, true)},
		{name: "Messages, 3 MB", path: "/v1/messages", body: conversation(text, 3_000_000, false), fewer: 10},
		{name: fmt.Sprintf("%d clients, 1 KB", *clients), path: "/v1/messages", body: conversation(text, 1000, false), crowd: true},
	} {
		if err := t.run(); err != nil {
			log.Fatalf("%s: %v", t.name, err)
		}
	}
}

func readText(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var text strings.Builder
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // Folders add nothing.
		text.Write(content)
	}
	if err == nil && text.Len() == 0 {
		err = fmt.Errorf("%s holds no text", dir)
	}
	return text.String(), err
}

// conversation returns a request of about size bytes, in messages of 2 KB.
func conversation(text string, size int, stream bool) []byte {
	var messages []map[string]string
	for content := range slices.Chunk([]byte(strings.Repeat(text, size/len(text)+1)[:size]), 2000) {
		messages = append(messages, map[string]string{"role": []string{"user", "assistant"}[len(messages)%2], "content": string(content)})
	}
	body, _ := json.Marshal(map[string]any{"model": "claude-sonnet-4-5", "max_tokens": 1024, "stream": stream, "messages": messages})
	return body
}

type trial struct {
	name, path string
	body       []byte
	fewer      int // divides the number of rounds
	crowd      bool

	client *http.Client
}

func (t *trial) run() error {
	provider := httptest.NewServer(&servetest.Provider{})
	defer provider.Close()
	home, err := os.MkdirTemp("", "ctx-lsp-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	server, url, err := startServer(home, provider.URL)
	if err != nil {
		return err
	}
	t.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: *clients}}
	measure := t.inTurn
	if t.crowd {
		measure = t.atOnce
	}
	sent, figures, err := measure(provider.URL, url+"/proxy/up")
	t.client.CloseIdleConnections()
	if err := errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait(), checkLedger(home, sent)); err != nil {
		return err
	}
	cpu := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	fmt.Printf("%-24s %s %s\n", t.name, figures, millis(cpu/time.Duration(sent), 8))
	return nil
}

func millis(d time.Duration, width int) string {
	return fmt.Sprintf("%*.2f ms", width, d.Seconds()*1000)
}

func (t *trial) inTurn(directURL, proxyURL string) (sent int, figures string, err error) {
	var times [2][]time.Duration
	sent = max(*rounds/max(t.fewer, 1), 1)
	for range sent {
		for i, url := range []string{directURL, proxyURL} {
			began := time.Now()
			if err := t.send(url); err != nil {
				return 0, "", err
			}
			times[i] = append(times[i], time.Since(began))
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	direct, proxied, tail := times[0][sent/2], times[1][sent/2], times[1][sent*99/100]-times[0][sent*99/100]
	return sent, strings.Join([]string{millis(direct, 5), millis(proxied, 6), millis(proxied-direct, 6), millis(tail, 8)}, " "), nil
}

func (t *trial) atOnce(_, proxyURL string) (sent int, figures string, err error) {
	sent = *rounds * 4
	var next atomic.Int64
	var all sync.WaitGroup
	errs, began := make([]error, *clients), time.Now()
	for i := range errs {
		all.Go(func() {
			for errs[i] == nil && next.Add(1) <= int64(sent) {
				errs[i] = t.send(proxyURL)
			}
		})
	}
	all.Wait()
	return sent, fmt.Sprintf("%22.0f requests a second", float64(sent)/time.Since(began).Seconds()), errors.Join(errs...)
}

func (t *trial) send(base string) error {
	request, err := http.NewRequest(http.MethodPost, base+t.path, bytes.NewReader(t.body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"X-Ctx-Token": {token}, "X-Ctx-Feature": {"bench"}, "X-Ctx-Session": {"one"}}
	response, err := t.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return err
}

func command(home string, args ...string) *exec.Cmd {
	cmd := exec.Command(*binary, append(args, "--dir", home)...)
	cmd.Env = []string{"HOME=" + home, "XDG_CONFIG_HOME=" + home, "CTX_LSP_TOKEN=" + token}
	return cmd
}

func startServer(home, upstream string) (server *exec.Cmd, url string, err error) {
	file := filepath.Join(home, "ctx-lsp", "config.yaml")
	if err := errors.Join(os.Mkdir(filepath.Dir(file), 0o700), os.WriteFile(file, fmt.Appendf(nil, settings, upstream), 0o600)); err != nil {
		return nil, "", err
	}
	server = command(home, "serve", "--listen", "127.0.0.1:0")
	stderr, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, "", err
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, url, listens := strings.Cut(strings.TrimSpace(line), "listening on ")
	if !listens {
		return nil, "", errors.Join(errors.New(line), server.Process.Kill(), server.Wait())
	}
	return server, url, nil
}

// checkLedger makes sure that the time was not saved by losing records.
func checkLedger(home string, sent int) error {
	var report struct {
		Total struct{ Requests, Output int }
	}
	out, err := command(home, "usage", "--json").Output()
	if err == nil {
		err = json.Unmarshal(out, &report)
	}
	if total := report.Total; err == nil && (total.Requests != sent || total.Output != sent*servetest.Output) {
		err = fmt.Errorf("sent %d requests, but the ledger has %+v", sent, total)
	}
	return err
}
