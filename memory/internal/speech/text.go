package speech

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Paragraphs returns what the writer of message says in their own voice:
// without code blocks, quoted mail, markup and pasted logs. Wrapped lines are
// joined. Each list item is a paragraph, led by the list's opening, such as "From now on:".
func Paragraphs(message string) []string {
	var paragraphs []string
	opening := ""
	fenced, open := false, false
	for line := range strings.Lines(message) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1 || strings.HasPrefix(trimmed, "~~~") {
			fenced, open = !fenced, false
			continue
		}
		item, listed := CutListMarker(trimmed)
		indented := !listed && !open && len(paragraphs) > 0 && (line[0] == '\t' || strings.HasPrefix(line, "    "))
		switch {
		case fenced || indented || item == "" || item[0] == '>' || IsMachineText(item):
			open = false
			continue
		case open && !listed:
			paragraphs[len(paragraphs)-1] += " " + item
		case len(paragraphs) > 0 && isOpening(paragraphs[len(paragraphs)-1]):
			opening = paragraphs[len(paragraphs)-1]
			paragraphs[len(paragraphs)-1] = Join([]string{opening, item})
		case listed && opening != "":
			paragraphs = append(paragraphs, Join([]string{opening, item}))
		default:
			paragraphs, opening = append(paragraphs, item), ""
		}
		// Only a long line that stops in mid-sentence was wrapped.
		last, _ := utf8.DecodeLastRuneInString(item)
		open = len(item) >= 60 && (last == ',' || unicode.IsLower(last))
	}
	return paragraphs
}

func isOpening(paragraph string) bool {
	return len(paragraph) < 80 && (strings.HasSuffix(paragraph, ":") || strings.HasSuffix(paragraph, "："))
}

// CutListMarker removes a leading "- " or "1. ".
func CutListMarker(line string) (item string, listed bool) {
	end := max(0, strings.IndexFunc(line, unicode.IsSpace))
	marker, rest := line[:end], line[end:]
	number := strings.TrimRight(marker, ".)、")
	isNumber := number != marker && number != "" && len(number) <= 3 && strings.Trim(number, "0123456789") == ""
	if marker == "-" || marker == "*" || marker == "+" || marker == "•" || isNumber {
		return strings.TrimSpace(rest), true
	}
	return line, false
}

// IsMachineText reports whether a trimmed line looks like code, markup or a program's output.
func IsMachineText(line string) bool {
	for prefix := range strings.SplitSeq("//|/*|$ |#!|@@|+++|---|<|{|}|at java.|at org.|at com.|File \"|Traceback |npm ERR|npm WARN|goroutine |diff --git", "|") {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	if strings.HasSuffix(line, "{") || strings.HasSuffix(line, ");") {
		return true
	}
	first, rest, _ := strings.Cut(line, " ")
	second, _, _ := strings.Cut(rest, " ")
	switch name := strings.Trim(first, "[]:"); name {
	case "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL", "TRACE", "FAIL", "FAILED", "PASS", "E":
		return true
	case "error", "warning", "fatal", "panic", "hint", "Error", "Warning":
		return name != first
	default:
		if strings.HasSuffix(first, ":") && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception") || strings.HasSuffix(name, "Warning")) {
			return true
		}
	}
	// A clock time, or file:line:column.
	isLocation := func(word string) bool {
		return strings.Count(word, ":") >= 2 && strings.ContainsAny(word, "0123456789")
	}
	startsWithDigit := strings.IndexAny(first, "0123456789") == 0 || strings.HasPrefix(first, "[")
	return isLocation(first) && !terms.IsCJK(first) || startsWithDigit && isLocation(second) || strings.HasPrefix(first, "error[")
}

// Sentences cuts a paragraph at the ends of its sentences, which keep their final mark.
func Sentences(paragraph string) []string {
	var sentences []string
	start, quoted := 0, false
	for i, r := range paragraph {
		end := i + utf8.RuneLen(r)
		switch r {
		case '`', '"', '“', '”':
			quoted = r == '“' || r != '”' && !quoted && strings.ContainsRune(paragraph[end:], r)
			continue
		case '。', '！', '？':
		case '.', '!', '?':
			if rest := paragraph[end:]; !strings.HasPrefix(rest, " ") && !terms.IsCJK(rest) || isAbbreviation(paragraph[start:i]) {
				continue
			}
		default:
			continue
		}
		if !quoted {
			sentences = append(sentences, strings.TrimSpace(paragraph[start:end]))
			start = end
		}
	}
	if rest := strings.TrimSpace(paragraph[start:]); rest != "" {
		sentences = append(sentences, rest)
	}
	return sentences
}

func isAbbreviation(before string) bool {
	switch before[strings.LastIndexAny(before, " (")+1:] {
	case "e.g", "i.e", "vs", "etc", "approx", "incl", "Mr", "Dr":
		return true
	}
	return false
}

// Join puts sentences back together, without a space after Chinese.
func Join(sentences []string) string {
	var out strings.Builder
	for i, sentence := range sentences {
		if last, _ := utf8.DecodeLastRuneInString(out.String()); i > 0 && !strings.ContainsRune("。！？：，；", last) {
			out.WriteByte(' ')
		}
		out.WriteString(sentence)
	}
	return out.String()
}

// Clip shortens text to about limit bytes, between words where it can. The limit is more than a character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for least := limit - utf8.UTFMax; limit > least && !utf8.RuneStart(text[limit]); {
		limit--
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit*3/4 {
		limit = space
	}
	return text[:limit] + "…"
}

// plain is the form that cues are matched against: lower-case words with one
// space on either side, no apostrophes, and " , " around every clause.
type plain string

func flatten(text string) plain {
	tokens := []string{","}
	for _, token := range tokenize(text) {
		atStart := tokens[len(tokens)-1] == ","
		if atStart && (token == "," || isFiller(token)) {
			continue
		}
		tokens = append(tokens, respell(token))
	}
	if tokens[len(tokens)-1] != "," {
		tokens = append(tokens, ",")
	}
	return plain(" " + strings.Join(tokens, " ") + " ")
}

// tokenize keeps 3.11, a/b.go and snake_case whole, and turns the marks that
// end a clause into ",".
func tokenize(text string) []string {
	var tokens []string
	var word []rune
	flush := func() {
		if len(word) > 0 {
			tokens = append(tokens, string(word))
			word = word[:0]
		}
	}
	runes := []rune(strings.ToLower(text))
	for i, r := range runes {
		next := ' '
		if i+1 < len(runes) {
			next = runes[i+1]
		}
		inWord := len(word) > 0 && !terms.IsHan(word[0])
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_':
			if len(word) > 0 && terms.IsHan(word[0]) != terms.IsHan(r) {
				flush()
			}
			word = append(word, r)
		case r == '\'' || r == '’':
		case inWord && (r == '+' || r == '#'):
			word = append(word, r)
		case inWord && (r == '.' || r == '/' || r == ':' && unicode.IsDigit(next)) && next < utf8.RuneSelf && (unicode.IsLetter(next) || unicode.IsDigit(next)):
			word = append(word, r)
		case r == '→' || r == '>' && i > 0 && runes[i-1] == '-':
			flush()
			tokens = append(tokens, "→")
		case strings.ContainsRune(",.;:!?()\n，。；：！？（）—", r) || r == '-' && len(word) == 0 && next == ' ':
			flush()
			tokens = append(tokens, ",")
		default:
			flush()
		}
	}
	flush()
	return tokens
}

func isFiller(word string) bool {
	switch word {
	case "ok", "okay", "so", "and", "also", "please", "pls", "plz", "well", "hey", "oh", "btw", "alright", "then", "but", "yeah", "hmm":
		return true
	}
	return false
}

// respell mends the usual slips in the words that matter most.
//
//nolint:misspell // They are the point.
func respell(word string) string {
	switch word {
	case "remeber", "rember", "remmeber", "remebmer", "rememeber", "remembr", "rmember", "remmber", "rememer", "remenber":
		return "remember"
	case "alwasy", "allways", "alway", "alwyas":
		return "always"
	case "nevr", "nver", "neve":
		return "never"
	case "decied", "descided", "deicded", "decidd":
		return "decided"
	}
	return word
}

// hideQuotes replaces what stands in quotation marks, since cues in there are someone else's.
func hideQuotes(text string) string {
	for _, marks := range [...][2]string{{`"`, `"`}, {"“", "”"}, {"「", "」"}, {"`", "`"}, {" '", "'"}} {
		var out strings.Builder
		for {
			before, rest, opened := strings.Cut(text, marks[0])
			_, after, closed := strings.Cut(rest, marks[1])
			if !opened || !closed {
				break
			}
			out.WriteString(before + " quoted ")
			text = after
		}
		text = out.String() + text
	}
	return text
}
