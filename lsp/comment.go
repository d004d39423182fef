package lsp

import (
	"strings"

	"go.lsp.dev/protocol"
)

// decisionAt returns the decision that a range points out: the selected text
// without its comment marks, or a "remember:" comment under the cursor.
func decisionAt(text mapper, r protocol.Range) string {
	start, end := text.offsets(r)
	if start == end {
		return rememberComment(string(text), start)
	}
	var words []string
	for line := range strings.Lines(string(text[start:end])) {
		body, _ := cutCommentMarks(line)
		words = append(words, strings.Fields(body)...)
	}
	decision, _ := cutCue(strings.Join(words, " "))
	return decision
}

// maxCommentLines bounds how far above the cursor a comment's cue is looked for.
const maxCommentLines = 12

// rememberComment reads from the cue to the end of its paragraph.
func rememberComment(text string, offset int) string {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	for range maxCommentLines {
		line, below, _ := strings.Cut(text[start:], "\n")
		body, isComment := cutCommentMarks(line)
		if decision, ok := cutCue(body); ok && isComment {
			return continueComment(decision, below)
		}
		if !isComment {
			if strings.Contains(text[start:offset], "\n") {
				return ""
			}
			return trailingComment(line)
		}
		if body == "" || start == 0 {
			break
		}
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	return ""
}

func continueComment(decision, below string) string {
	for line := range strings.Lines(below) {
		body, isComment := cutCommentMarks(line)
		if _, startsAnother := cutCue(body); !isComment || body == "" || startsAnother {
			break
		}
		decision += " " + body
	}
	return strings.TrimSpace(decision)
}

// trailingComment finds a decision in a comment after code.
func trailingComment(line string) string {
	for i := range line {
		if !strings.ContainsAny(line[i:i+1], "/#-") {
			continue
		}
		if body, isComment := cutCommentMarks(line[i:]); isComment {
			if decision, ok := cutCue(body); ok {
				return decision
			}
		}
	}
	return ""
}

func cutCommentMarks(line string) (body string, isComment bool) {
	body = strings.TrimSpace(line)
	for _, mark := range []string{"*/", "-->", `"""`} {
		body = strings.TrimSuffix(body, mark)
	}
	for _, mark := range []string{"///", "//", "/**", "/*", "*", "#", "<!--", "--", `"""`} {
		if body, isComment = strings.CutPrefix(body, mark); isComment {
			break
		}
	}
	return strings.TrimSpace(body), isComment
}

func cutCue(text string) (rest string, found bool) {
	for _, cue := range []string{"remember:", "remember：", "记住:", "记住："} {
		if len(text) >= len(cue) && strings.EqualFold(text[:len(cue)], cue) {
			return strings.TrimSpace(text[len(cue):]), true
		}
	}
	return text, false
}
