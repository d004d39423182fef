// Package examples shows each way to extend ctx-lsp, with nothing but its public
// packages. Each file holds one extension and uses it twice: with its library
// alone, and through the engine. Run them with
//
//	go test -v ./examples
package examples
