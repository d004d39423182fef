package search

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Words are indexed by their stems, and the rest under these prefixes.
const (
	conceptPrefix = "#"
	entityPrefix  = "@"
	authorPrefix  = "^"
	// timeTerm marks a text that says when something happened.
	timeTerm = "%when"
)

// analyze returns how often each term occurs in doc, and its entry.
func analyze(doc Doc) (map[string]int, entry) {
	counts, length, mass := make(map[string]int, len(doc.Text)/3), 0, 0.0
	for _, word := range lexicon.Split(doc.Text) {
		if tellsTime(word) {
			counts[timeTerm] = 1
		}
		if word.Class == lexicon.Stop {
			continue
		}
		length++
		if counts[word.Term] == 0 {
			mass += roughSalience(word)
		}
		if !word.Chinese || word.Class != lexicon.Unknown {
			counts[word.Term]++
		}
		for _, concept := range word.Concepts {
			if !word.InPhrase || counts[conceptPrefix+concept] == 0 {
				counts[conceptPrefix+concept]++
			}
		}
		if word.InPhrase {
			addOnce(counts, lexicon.Define(word.Text))
		}
	}
	for run := range terms.Words(doc.Text) {
		if terms.IsCJK(run) {
			addChinese(counts, run)
		}
	}
	for _, name := range slices.Concat(CodeNames(doc.Text), doc.Names) {
		for _, key := range entityKeys(name) {
			counts[key] = 1
		}
	}
	for _, name := range doc.Names {
		for _, word := range lexicon.Split(strings.TrimSuffix(path.Base(name), extension(name))) {
			addOnce(counts, word)
		}
	}
	for name := range terms.Words(strings.ToLower(doc.Author)) {
		counts[authorPrefix+name] = 1
	}
	for _, key := range doc.Keys {
		counts[key] = 1
	}
	return counts, newEntry(doc, length, mass)
}

// addChinese indexes every character, pair and known word, so that a query
// finds its word however this text would be cut.
func addChinese(counts map[string]int, run string) {
	for _, piece := range slices.Concat(strings.Split(run, ""), pairs(run)) {
		counts[piece] = max(counts[piece], 1)
	}
	for _, word := range lexicon.Inside(run) {
		addOnce(counts, word)
	}
}

func addOnce(counts map[string]int, word lexicon.Word) {
	if word.Class == lexicon.Stop {
		return
	}
	counts[word.Term] = max(counts[word.Term], 1)
	for _, concept := range word.Concepts {
		counts[conceptPrefix+concept] = max(counts[conceptPrefix+concept], 1)
	}
}

func pairs(run string) []string { return terms.Append(nil, run) }

func roughSalience(word lexicon.Word) float64 {
	switch {
	case word.Class == lexicon.Light:
		return lightSalience
	case word.Chinese:
		return float64(utf8.RuneCountInString(word.Text)) / 2
	}
	return 1
}

// CodeNames returns what is spelled like code in text: getUserById,
// MAX_SIZE, Service.Place, a::b, run(), src/app.py, or anything in backticks.
func CodeNames(text string) []string {
	var names []string
	isBoundary := func(r rune) bool {
		return r >= 0x2e80 || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:-`(", r)
	}
	for field := range strings.FieldsFuncSeq(text, isBoundary) {
		field = strings.TrimRight(strings.TrimLeft(field, "("), ".:-")
		field, _, called := strings.Cut(field, "(")
		marked := called || len(field) > 2 && field[0] == '`' && field[len(field)-1] == '`'
		name := strings.TrimPrefix(strings.Trim(field, "`"), "./")
		if file, line, ok := strings.Cut(name, ":"); ok && !strings.HasPrefix(line, ":") {
			if name = file; strings.HasPrefix(line, "//") {
				continue
			}
		}
		if len(name) > 1 && len(name) <= 200 && (marked || isCodeSpelling(name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func isCodeSpelling(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case unicode.IsDigit(first), name == "e.g", name == "i.e", name == "and/or":
		return false
	case strings.ContainsAny(name, "_/") || strings.Contains(name, "::"):
		return true
	case strings.Contains(name, "-"):
		return extension(name) != ""
	case strings.Contains(name, "."):
		return !unicode.IsDigit(rune(name[len(name)-1]))
	}
	// PostgreSQL is spelled like a type, but the lexicon knows better.
	mixed := strings.IndexFunc(name[1:], unicode.IsUpper) >= 0 && strings.IndexFunc(strings.TrimSuffix(name, "s"), unicode.IsLower) >= 0
	return mixed && lexicon.Define(strings.ToLower(name)).Class == lexicon.Unknown
}

// IsPath reports whether a code name is a file or a folder rather than a symbol.
func IsPath(name string) bool { return strings.Contains(name, "/") || extension(name) != "" }

func extension(name string) string {
	const known = " .go .py .js .jsx .mjs .ts .tsx .java .kt .rs .c .h .cc .cpp .cs .rb .php .swift .vue .sql .proto .sh .md .txt " +
		".json .yaml .yml .toml .xml .ini .cfg .env .html .css .scss .tf .mod .lock .gradle .properties "
	if ext := path.Ext(name); ext != "" && strings.Contains(known, " "+ext+" ") {
		return ext
	}
	return ""
}

// entityKeys returns the terms under which a code name is found, fullest first.
func entityKeys(name string) []string {
	if IsPath(name) {
		name = strings.ToLower(strings.Trim(name, "/"))
		if base := path.Base(name); base != name && extension(base) != "" {
			return []string{entityPrefix + name, entityPrefix + base}
		}
		return []string{entityPrefix + name}
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ':' })
	keys := []string{entityPrefix + terms.Key(strings.Join(parts, "."))}
	for _, part := range parts {
		if len(parts) > 1 && isCodeSpelling(part) {
			keys = append(keys, entityPrefix+terms.Key(part))
		}
	}
	if len(parts) > 2 {
		keys = append(keys, entityPrefix+terms.Key(strings.Join(parts[len(parts)-2:], ".")))
	}
	return keys
}
