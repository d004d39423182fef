package tokens_test

import (
	"fmt"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter/tokens"
)

func ExampleCount() {
	fmt.Println(tokens.Count("Hello, world!"))
	// Output: 4
}

func ExampleCountIn() {
	fmt.Println(tokens.CountIn("cl100k_base", "tiktoken is great!"))
	// A long run is counted in pieces, and so in linear time.
	fmt.Println(tokens.CountIn("cl100k_base", strings.Repeat("a", 80_000)))
	// Output:
	// 6 <nil>
	// 10000 <nil>
}
