package memory_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

func TestEndpointEmbedder(t *testing.T) {
	var embedded atomic.Int64
	// This model knows one thing that the lexicon does not: a feline is a cat.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer k" {
			http.Error(w, "bad request", http.StatusBadRequest)
			return
		}
		var data []map[string]any
		for i, text := range request.Input {
			vector := []float32{0, 2}
			if strings.Contains(text, "cat") || strings.Contains(text, "feline") {
				vector = []float32{2, 0}
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		embedded.Add(int64(len(data)))
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	defer server.Close()
	store, warnings := newStore(t), 0
	open := func(model string) *memory.Bank {
		return memory.New(store, memory.Options{Embedder: memory.Endpoint{URL: server.URL + "/v1", Model: model, Key: "k"}, Warn: func(error) { warnings++ }})
	}
	write(t, open("a"), "The mascot is a cat.")
	write(t, open("a"), "Invoices are PDF.")
	for _, step := range []struct {
		model string
		texts int64 // the query, and any memories
	}{{"a", 3}, {"a", 1}, {"b", 3}} {
		expect(t, recall(t, open(step.model), "feline"), "The mascot is a cat.")
		if got := embedded.Swap(0); got != step.texts {
			t.Errorf("model %s embedded %d texts, want %d", step.model, got, step.texts)
		}
	}

	server.Close()
	bank := open("b")
	write(t, bank, "Refunds take a week.")
	for range 2 {
		expect(t, recall(t, bank, "refund"), "Refunds take a week.")
	}
	if warnings != 1 {
		t.Errorf("got %d warnings", warnings)
	}
}
