package agentlog

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// BenchmarkFirstRead needs a home folder of logs, such as bench/gen_logs.py makes.
func BenchmarkFirstRead(b *testing.B) {
	home := os.Getenv("CTX_LSP_BENCH_LOGS")
	if home == "" {
		b.Skip("set CTX_LSP_BENCH_LOGS to a folder from bench/gen_logs.py")
	}
	for b.Loop() {
		m, err := meter.Open(b.Context(), filepath.Join(b.TempDir(), "ledger.db"), meter.Options{})
		if err != nil {
			b.Fatal(err)
		}
		if _, err := Import(b.Context(), m, Options{Locations: Locations(home, func(string) string { return "" })}); err != nil {
			b.Fatal(err)
		}
		m.Close()
	}
}
