module github.com/ctx-lsp/ctx-lsp

go 1.26.0

require (
	github.com/blevesearch/snowballstem v0.9.0
	github.com/pkoukk/tiktoken-go v0.1.8
	github.com/pkoukk/tiktoken-go-loader v0.0.2
)

require (
	github.com/dlclark/regexp2 v1.10.0 // indirect
	github.com/google/uuid v1.3.0 // indirect
)
