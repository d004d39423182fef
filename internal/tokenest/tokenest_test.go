package tokenest

import (
	"encoding/base64"
	"encoding/hex"
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

var reference = sync.OnceValues(func() (*tiktoken.Tiktoken, error) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	return tiktoken.GetEncoding("o200k_base")
})

func checkExact(t *testing.T, text string) {
	t.Helper()
	encoding, err := reference()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := Exact(text), len(encoding.EncodeOrdinary(text)); got != want {
		t.Fatalf("Exact(%.200q) = %d, tiktoken-go says %d", text, got, want)
	}
	for range 2 {
		if got, want := Remembered(text), Exact(text); got != want {
			t.Fatalf("Remembered(%.200q) = %d, want %d", text, got, want)
		}
	}
}

var fragments = []string{
	" ", "  ", "\t", "\n", "\r\n", "\r", "\n\n", "\v", "\u00a0", "\u3000", "\u2028", "\u0085", "\ufeff", "\x00", "\x1c",
	"/", "//", "// ", "/**", "*/", "}", "{", ");", ":", ".", "_", "-", "=>", "\"", "```", "# ", "<|endoftext|>",
	"'", "'s", "'T", "'re", "'Ve", "'ll", "'l", "'d", "'M", "'ſ",
	"def", "self", "func", "HTTPServer", "parseURL", "A", "z", "public static", "export const",
	"0", "42", "12345", "٣", "Ⅷ", "½",
	"订单", "我们决定用数据库", "。", "，", "ひらがな", "カー", "한국어", "𠮷", "龘", "Привет", "ЖУК", "ǅ", "ʰ", "é", "\u0301", "हिन्दी",
	"😀", "👩‍👩‍👧", "🇨🇳", "\xff", "\xe4\xb8", "\ufffd",
}

func randomText(rng *rand.Rand, parts int) string {
	var b strings.Builder
	for range parts {
		b.WriteString(fragments[rng.IntN(len(fragments))])
	}
	return b.String()
}

// realSource returns Go, assembly and prose that every Go installation has.
func realSource(t testing.TB) []string {
	var texts []string
	for _, name := range []string{"net/http/server.go", "go/parser/parser.go", "runtime/HACKING.md", "runtime/asm_amd64.s"} {
		data, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", name))
		if err != nil {
			t.Skipf("no Go source to count: %v", err)
		}
		texts = append(texts, string(data))
	}
	return texts
}

func TestExactOnSource(t *testing.T) {
	for _, text := range realSource(t) {
		checkExact(t, text)
	}
}

func TestExactOnRandomText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		checkExact(t, randomText(rng, rng.IntN(12)))
	}
	for range 500 {
		raw := make([]byte, rng.IntN(200))
		runes := make([]rune, len(raw))
		for i := range raw {
			raw[i] = byte(rng.Uint32())
			runes[i] = rng.Int32N(0x22000)
		}
		checkExact(t, string(raw))
		checkExact(t, string(runes))
		checkExact(t, hex.EncodeToString(raw))
		checkExact(t, base64.StdEncoding.EncodeToString(raw))
	}
}

func TestExactOnRuns(t *testing.T) {
	for _, fragment := range fragments {
		for _, n := range []int{2, 17, 129, 257, 600} {
			checkExact(t, strings.Repeat(fragment, n))
		}
	}
	// This would take minutes if merging were quadratic.
	if got := Exact(strings.Repeat("a", 1<<20)); got != 1<<17 {
		t.Errorf("a megabyte of one letter counts %d, want a token for each eight", got)
	}
}

func TestASCIIClasses(t *testing.T) {
	for b := range utf8.RuneSelf {
		if want, _ := decodeClass(string(rune(b)), 0); asciiClasses[b] != want {
			t.Errorf("class of %q is %d, want %d", rune(b), asciiClasses[b], want)
		}
	}
}

func TestLinesAddUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	texts := realSource(t)
	for range 20 {
		texts = append(texts, randomText(rng, 5000))
	}
	for _, text := range texts {
		lines := strings.SplitAfter(text, "\n")
		for i := range len(lines) - 4 {
			sum := 0
			for _, line := range lines[i : i+4] {
				sum += Of(line)
			}
			if whole := strings.Join(lines[i:i+4], ""); sum < Exact(whole) {
				t.Errorf("lines of %q sum to %d, below the whole's %d", whole, sum, Exact(whole))
			}
		}
	}
}

func TestNoAllocation(t *testing.T) {
	text := realSource(t)[0] + "我们决定用数据库 😀"
	if n := testing.AllocsPerRun(3, func() { Of(text) }); n != 0 {
		t.Errorf("Of allocates %v times", n)
	}
}

func BenchmarkExact(b *testing.B) {
	text := strings.Join(realSource(b)[:2], "")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Exact(text)
	}
}
