package speech

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Reason returns the grounds that a decision gives, in the writer's words, or "".
func Reason(text string) string {
	_, reason := cutReason(text)
	return reason
}

// cutReason separates what text claims from the grounds it gives.
func cutReason(text string) (claim, reason string) {
	at, size := indexAny(text, " because of ", " because ", " since ", " due to ", " so that ", ", as ", " reason: ", " to avoid ",
		"是因为", "因为", "原因是", "理由是", "由于", "毕竟")
	if at < 0 {
		return text, ""
	}
	claim, reason = text[:at], text[at+size:]
	if strings.EqualFold(text[at:at+size], " to avoid ") {
		reason = text[at:]
	}
	if end, size := indexAny(reason, ". ", "。", "; ", "；", "，所以", ", so "); end >= 0 {
		claim, reason = claim+", "+reason[end+size:], reason[:end]
	}
	return claim, trimMarks(reason)
}

// Alternatives returns the choices that a decision names as having lost.
func Alternatives(text string) []string {
	claim, _ := cutReason(text)
	markers := []string{" instead of ", " rather than ", " in place of ", ", not ", " and not ", "decided against ", "ruled out ",
		"dropped ", "dropping ", "ditched ", "ditching ", "replaced ", "replacing ", "而不是", "而不用", "而非", "，不用", "不再用", "不引入", "不上", "放弃", "弃用"}
	flat := flatten(claim)
	if flat.has("decided") || strings.Contains(string(flat), " prefer ") {
		markers = append(markers, " over ")
	}
	if flat.has("become") {
		markers = append(markers, " from ", "从")
	}
	var alternatives []string
	for {
		at, size := indexAny(claim, markers...)
		if at < 0 {
			return alternatives
		}
		claim = claim[at+size:]
		span := claim
		if end, _ := indexAny(span, ", ", ". ", "; ", " for ", " to ", " with ", " in ", " as ", " from ", " after ", " (",
			"，", "。", "；", "换", "改", "迁", "切", "调整", "了"); end >= 0 {
			span = span[:end]
		}
		for _, separator := range []string{" or ", " and ", "和", "或"} {
			span = strings.ReplaceAll(span, separator, "、")
		}
		for name := range strings.SplitSeq(span, "、") {
			name = trimMarks(name)
			if first, _, _ := strings.Cut(name, " "); name != "" && first != "by" && first != "now" && !slices.Contains(alternatives, name) {
				alternatives = append(alternatives, name)
			}
		}
	}
}

// indexAny finds the earliest of the markers, ignoring ASCII case.
func indexAny(text string, markers ...string) (at, size int) {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	text, at = string(lower), -1
	for _, marker := range markers {
		if i := strings.Index(text, marker); i >= 0 && (at < 0 || i < at) {
			at, size = i, len(marker)
		}
	}
	return at, size
}

func trimMarks(text string) string { return strings.Trim(text, " ,.;:!，。；：！") }

// Gist is the same for two texts that differ only in case, spacing,
// punctuation and words such as "remember that". It errs on the side of
// keeping texts apart: order, numbers, negations and operators all count.
func Gist(text string) string {
	text = strings.ToLower(text)
	for _, filler := range []string{"from now on", "going forward", "remember that", "remember to", "请记住", "记住", "以后", "我们", "咱们"} {
		text = strings.ReplaceAll(text, filler, " ")
	}
	var gist strings.Builder
	for _, token := range tokenize(text) {
		switch token {
		case ",", "the", "we", "please", "pls", "remember", "always", "ok", "again", "reminder":
		default:
			gist.WriteString(token)
			if !terms.IsCJK(token) {
				gist.WriteByte(' ')
			}
		}
	}
	for i, r := range text {
		isSign := r == '-' && (i == 0 || text[i-1] == ' ') || r == '!' && strings.HasPrefix(text[i:], "!=")
		if isSign || unicode.IsSymbol(r) && r != '`' || strings.ContainsRune("%*/&@", r) {
			gist.WriteRune(r)
		}
	}
	return gist.String()
}
