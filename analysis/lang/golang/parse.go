package golang

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A chunk is a part of a file that was parsed on its own.
type chunk struct {
	*ast.File
	span  lang.Span
	shift int // from a position to an offset in the whole file
}

// parse reads a file whole or, if it is broken, a declaration at a time: the
// parser would lose all that follows an unclosed brace.
func parse(text string) (chunks []chunk, broken bool) {
	whole, err := parseChunk(text, 0, len(text), "")
	if err == nil {
		return []chunk{whole}, false
	}
	start, prefix := 0, ""
	for _, end := range append(declarationStarts(text), len(text)) {
		part, _ := parseChunk(text, start, end, prefix)
		chunks = append(chunks, part)
		start, prefix = end, "package p\n"
	}
	return chunks, true
}

func parseChunk(text string, start, end int, prefix string) (chunk, error) {
	const mode = parser.ParseComments | parser.SkipObjectResolution | parser.AllErrors
	file, err := parser.ParseFile(token.NewFileSet(), "", prefix+text[start:end], mode)
	span := lang.Span{Start: uint32(start), End: uint32(start + len(strings.TrimRight(text[start:end], " \t\r\n")))}
	return chunk{file, span, start - len(prefix) - 1}, err
}

// declarationStarts returns where each declaration in the first column starts, with its comment.
func declarationStarts(text string) []int {
	var starts []int
	for offset := 0; offset < len(text); {
		offset = scanDeclarations(text, offset, &starts)
	}
	return starts
}

// scanDeclarations stops at the end, or just inside a string or comment that never ends.
func scanDeclarations(text string, from int, starts *[]int) (next int) {
	var s scanner.Scanner
	unterminated := false
	file := token.NewFileSet().AddFile("", -1, len(text)-from)
	s.Init(file, []byte(text[from:]), func(_ token.Position, message string) {
		unterminated = message == "raw string literal not terminated" || message == "comment not terminated"
	}, scanner.ScanComments)

	commentStart, commentEnd := -1, -1
	for {
		pos, tok, literal := s.Scan()
		offset := from + file.Offset(pos)
		switch {
		case unterminated:
			return offset + 1
		case tok == token.EOF:
			return len(text)
		case offset == 0 || text[offset-1] != '\n':
		case tok == token.COMMENT:
			if !adjacent(text, commentEnd, offset) {
				commentStart = offset
			}
			commentEnd = offset + len(literal)
		case tok == token.FUNC || tok == token.TYPE || tok == token.VAR || tok == token.CONST || tok == token.IMPORT:
			if adjacent(text, commentEnd, offset) {
				offset = commentStart
			}
			*starts = append(*starts, offset)
		}
	}
}

func adjacent(text string, end, start int) bool {
	return end >= 0 && strings.Count(text[end:start], "\n") == 1
}
