package wire

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// FuzzReply holds that a reply passes unchanged, reads the same in any chunks, and gives counts that the ledger takes.
func FuzzReply(f *testing.F) {
	for i, path := range paths {
		whole, events := servetest.Replies(path, "m", 1, true)
		f.Add(whole, uint8(i), false, uint64(i))
		f.Add(strings.Join(events, ""), uint8(i), true, uint64(i))
		f.Add("\n\r\n"+strings.Join(events, ""), uint8(i), true, uint64(i))
	}
	f.Add(`{"usage":{"cache_creation_input_tokens":9e9,"cache_creation":{"ephemeral_1h_input_tokens":"5"},"iterations":[{"type":"compaction"}]}}`, uint8(0), false, uint64(0))
	f.Fuzz(func(t *testing.T, body string, kind uint8, streaming bool, seed uint64) {
		var records [2]meter.Record
		var hidden [2]string
		for i := range records {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			format := FormatOf(paths[int(kind)%len(paths)])
			reply := NewReply(format)
			if got := passThrough(random, NewTap(reply, streaming, ""), body, true); got != body {
				t.Fatalf("passed %q", got)
			}
			hiding := NewTap(NewReply(format), true, "")
			hiding.HideUsage = true
			records[i], hidden[i] = reply.Record(), passThrough(random, hiding, body, true)
			for _, record := range append(reply.Extras, records[i]) {
				u := record.Usage
				counts := []int64{u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteHour, u.Output, record.Reasoning.Tokens}
				if slices.Min(counts) < 0 || slices.Max(counts) > meter.MaxTokens {
					t.Fatalf("%+v", record)
				}
			}
		}
		if !reflect.DeepEqual(records[0], records[1]) || hidden[0] != hidden[1] || len(hidden[0]) > len(body) {
			t.Errorf("the chunks matter:\n%q\n%+v", hidden, records)
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"model":"m","stream":true,"stream_options":null,"n":2,"max_tokens":"9","speed":"fast","messages":[{"role":"user","content":"\u8ba2\n"}]}`, uint8(1))
	f.Add(`{"stream":true,"service_tier":"flex","input":[{"type":"function_call","name":"shell","arguments":"{\"command\":\"cat a\"}"}]} `, uint8(2))
	f.Add(`{"contents":[{"parts":[{"text":"`+strings.Repeat(`\u8ba2 a`, 1200)+`"}]}],"generationConfig":{"candidateCount":1e99}}`, uint8(3))
	f.Fuzz(func(t *testing.T, body string, kind uint8) {
		path := paths[int(kind)%len(paths)]
		r, err := ParseRequest(FormatOf(path), path, []byte(body))
		if err != nil {
			return
		}
		if !json.Valid([]byte(body)) || r.MaxOutput < 0 || r.MaxOutput > meter.MaxTokens {
			t.Fatalf("accepted, with an output of %d", r.MaxOutput)
		}
		r.SetModel("cheap")
		if withUsage := r.WithUsage(); withUsage != nil {
			r.Body = withUsage
		}
		if edited := parse(t, r.Path, string(r.Body)); edited.Model != "cheap" || edited.WithUsage() != nil || edited.MaxOutput != r.MaxOutput {
			t.Errorf("became %s", r.Body)
		}
	})
}
