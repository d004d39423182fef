module github.com/ctx-lsp/ctx-lsp

go 1.26
