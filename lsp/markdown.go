package lsp

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// markdownText puts a user's text on one line of Markdown, where it can make
// no link, image, tag or emphasis.
func markdownText(text string) string {
	var b strings.Builder
	line := termtext.Line(text)
	for i, r := range line {
		insideWord := r == '_' && i > 0 && i+1 < len(line) && isAlphanumeric(line[i-1]) && isAlphanumeric(line[i+1])
		if strings.ContainsRune("\\`*_[]<>&|~$", r) && !insideWord {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// messageText is for a notification, in which VS Code makes [text](command:…) a link that runs a command.
func messageText(text string) string {
	return strings.ReplaceAll(termtext.Harmless(text), "](", "] (")
}

// excerpt shortens a text to one line of at most limit characters.
func excerpt(text string, limit int) string {
	runes := []rune(termtext.Line(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}
