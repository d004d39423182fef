// Package secrets removes keys, tokens and passwords from text.
package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A rule removes what the last group of its pattern matches. Most text holds
// none of a rule's hints, and then its pattern is never compiled.
type rule struct {
	hints   []string
	pattern func() *regexp.Regexp
	// accept, if set, sees the groups and the text that follows the match.
	accept func(groups []string, rest string) bool
}

const (
	passwordNames = `pass(?:word|wd|phrase|code)|pwd|[_.-]pass\b|\bpw\b|\bpin\b|密码|口令`
	keyNames      = `secret|token|credentials?|(?:api|access|private|secret|signing|encryption|auth|app|license|master|account)[ _-]?key|\bkey|_key|密钥|秘钥|令牌`
	// A value is quoted, or runs to the next space, Chinese character or closing mark.
	value = `("[^"\n]+"|'[^'\n]+'|“[^”\n]+”|` + "`[^`\n]+`" + `|[^\s\p{Han}"'，。；、）]*[^\s\p{Han}"'，。；、）.,;)}])`
)

var rules = sync.OnceValue(func() []rule {
	named := []string{"pass", "pw", "pin", "secret", "token", "credential", "key", "密码", "口令", "密钥", "秘钥", "令牌"}
	names := `(?i)(` + passwordNames + `|` + keyNames + `)`
	return []rule{
		{hints: []string{"private key"}, pattern: lazy(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\z))`)},
		{hints: []string{"://"}, pattern: lazy(`://[^\s/:@]*:([^\s/]+)@`), accept: isLiteral},
		{hints: []string{"@tcp("}, pattern: lazy(`\w:(\S+)@tcp\(`), accept: isLiteral},
		{hints: []string{"hook"}, pattern: lazy(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]+)`)},
		{hints: []string{"bearer ", "basic "}, pattern: lazy(`(?i)\b(?:bearer|basic) ([\w.~+/=-]{8,})`), accept: isOpaque},
		{hints: []string{"curl "}, pattern: lazy(` (?:-u|--user) ['"]?[^\s:]+:([^\s'"]+)`), accept: isLiteral},
		{hints: []string{"mysql", "sshpass", "redis-cli"}, pattern: lazy(`(?:mysql\w*\b[^\n]*? -p|sshpass -p ?|redis-cli\b[^\n]*? -a )(\S+)`), accept: isLiteral},
		{hints: []string{"pass ", "pass:", "pass="}, pattern: lazy(`(?i)\b(?:user(?:name)?|login)(?:[:=] ?\S+[ ,;/]+pass[:=] ?| \S+ pass: ?)` + value), accept: isLiteral},
		{hints: []string{"pass "}, pattern: lazy(`(?i)\b(?:user(?:name)?|login):? \S+ pass ` + value), accept: isOpaque},
		{hints: named, pattern: lazy(names + `["'*]*[ \t]*(:=|=>|[:=：])[ \t]*` + value), accept: isSecretValue},
		{hints: named, pattern: lazy(names + `((?: (?:for|of|on|to|in)(?: [\w.@-]+){1,4}?)? (?:is now|is|was|to|are) | ?(?:就是|是|为|改成|改为|设为|设成|用) ?)` + value), accept: isSecretValue},
		{hints: named, pattern: lazy(names + `( ?)` + value), accept: isSecretValue},
	}
})

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Redact returns text with each secret replaced by [Mark]. It finds secrets by
// their shape or by the words around them, so a plain word given without any
// hint that it is a password stays.
func Redact(text string) string {
	text = redactLogins(text)
	lower := strings.ToLower(text)
	for _, rule := range rules() {
		if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = rule.apply(text)
		}
	}
	return redactTokens(text)
}

func (r rule) apply(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		var groups []string
		for i := 2; i < len(match); i += 2 {
			groups = append(groups, text[match[i]:match[i+1]])
		}
		start, end := match[len(match)-2], match[len(match)-1]
		if r.accept == nil || r.accept(groups, text[end:]) {
			out.WriteString(text[done:start] + Mark)
			done = end
		}
	}
	return out.String() + text[done:]
}

// isLiteral rules out placeholders and references to where a secret is kept.
func isLiteral(groups []string, _ string) bool {
	value := strings.Trim(groups[len(groups)-1], "\"'`“”")
	if strings.HasPrefix(value, "$") && value == strings.ToUpper(value) || strings.Trim(value, "*x.") == "" {
		return false
	}
	return !slices.ContainsFunc([]string{Mark, "${", "{", "<", "os.", "process.env", "env.", "~/", "./"},
		func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

// isOpaque accepts a value that is no word and no identifier.
func isOpaque(groups []string, _ string) bool {
	value := groups[len(groups)-1]
	return isLiteral(groups, "") && (strings.ContainsAny(value, "0123456789=!@#%^&") || looksRandom(value))
}

// isSecretValue judges what follows a name such as "password" or "token". The
// more the wording looks like an assignment, the less the value must look like a secret.
func isSecretValue(groups []string, rest string) bool {
	name, joint := strings.ToLower(groups[0]), strings.TrimSpace(groups[1])
	value := strings.Trim(groups[2], "\"'`“”")
	attached := groups[1] == "" && name[0] < 0x80 // tokenizer2 is no token.
	if attached || !isLiteral(groups, rest) || isVocabulary(value) && joint != "=" {
		return false
	}
	isPassword := strings.Contains(name, "pass") || strings.HasPrefix(name, "p") && len(name) <= 3 || name == "密码" || name == "口令"
	isAnyKey := name == "key" || name == "_key"
	opaque := isOpaque(groups, rest)
	switch {
	case isAnyKey:
		return opaque && len(value) >= 16 && !strings.ContainsAny(value, "{:")
	case isQuantity(value):
		return isPassword && len(value) >= 4 && strings.Trim(value, "0123456789") == ""
	case name == "pin":
		return false
	case joint == "=" || joint == ":=" || joint == "=>":
		return !strings.Contains(value, "(") && value != "true" && value != "false"
	case joint == "":
		return opaque && (isPassword && len(value) >= 6 || len(value) >= 16)
	case opaque:
		return isPassword || len(value) >= 6
	}
	// "The password is swordfish." but not "the password is hashed".
	quoted := value != groups[2]
	isVerb := strings.HasSuffix(value, "ed") || strings.HasSuffix(value, "ing") || strings.HasSuffix(value, "ly")
	return isPassword && (quoted || !isVerb) || name != "token" && quoted
}

// isVocabulary reports whether value is a word of software talk: bcrypt, never, SHA-256.
func isVocabulary(value string) bool {
	word := strings.ToLower(strings.ReplaceAll(value, "-", ""))
	switch word {
	case "admin", "root", "password", "secret", "postgres", "guest", "test": // Also common passwords.
		return false
	case "aes256", "aes128", "rs256", "hs256", "es256", "ed25519":
		return true
	}
	return lexicon.Define(word).Class != lexicon.Unknown
}

// isQuantity reports whether value is a number with at most a short unit: 15m, 128-bit.
func isQuantity(value string) bool {
	unit := strings.TrimLeft(value, "0123456789.,-+")
	return unit != value && len(value)-len(unit) <= 12 && (len(unit) <= 1 || isVocabulary(unit))
}

// redactTokens removes the words that are secrets by their shape alone.
func redactTokens(text string) string {
	isBoundary := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+/.", r)
	}
	for token := range strings.FieldsFuncSeq(text, isBoundary) {
		if token = strings.Trim(token, "."); len(token) < 16 {
			continue
		}
		if hasIssuerPrefix(token) || len(token) >= 32 && !strings.Contains(token, ".") && looksRandom(token) {
			text = strings.Replace(text, token, Mark, 1)
			continue
		}
		for part := range strings.FieldsFuncSeq(token, func(r rune) bool { return r == '/' || r == '.' }) {
			if len(part) >= 16 && hasIssuerPrefix(part) || len(part) >= 32 && looksRandom(part) {
				text = strings.Replace(text, part, Mark, 1)
			}
		}
	}
	return text
}

func hasIssuerPrefix(token string) bool {
	const prefixes = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxs- xapp- " +
		"AKIA ASIA AIza ya29. GOCSPX- eyJ npm_ pypi- hf_ SG. LTAI AKID dop_v1_ dckr_pat_ shpat_ hvs. gsk_ xai- lin_api_"
	for prefix := range strings.FieldsSeq(prefixes) {
		if rest, ok := strings.CutPrefix(token, prefix); ok {
			// npm_config_cache and ASIA_PACIFIC_REGION are names.
			longest := 0
			for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '_' || r == '-' }) {
				longest = max(longest, len(part))
			}
			return longest >= 16 || longest >= 8 && strings.ContainsAny(rest, "0123456789")
		}
	}
	return false
}

// looksRandom tells base64 and its like from a long identifier, whose parts
// are words. Hexadecimal is left alone: commits and UUIDs are written in it.
func looksRandom(token string) bool {
	if token == strings.ToLower(token) || token == strings.ToUpper(token) {
		return false
	}
	return len(terms.Parts(token))*10 >= len(token)*3
}
