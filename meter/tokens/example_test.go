package tokens_test

import (
	"fmt"

	"github.com/ctx-lsp/ctx-lsp/meter/tokens"
)

func ExampleCount() {
	fmt.Println(tokens.Count("Hello, world!"))
	// Output: 4
}
