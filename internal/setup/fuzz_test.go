package setup

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/hook"
)

var (
	stringOrComment       = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|(?s:/\*.*?\*/)`)
	stringOrTrailingComma = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|,\s*[]}]`)
)

// readJSONC shares no code with the editor.
func readJSONC(t *testing.T, text string) (values map[string]any, comments []string) {
	t.Helper()
	plain := stringOrComment.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		comments = append(comments, strings.TrimSpace(match))
		return " "
	})
	plain = stringOrTrailingComma.ReplaceAllStringFunc(plain, func(match string) string { return strings.TrimPrefix(match, ",") })
	values, plain = map[string]any{}, strings.TrimSpace(strings.TrimPrefix(plain, byteOrderMark))
	decoder := json.NewDecoder(strings.NewReader(plain))
	decoder.UseNumber()
	if err := decoder.Decode(&values); plain != "" && (err != nil || !json.Valid([]byte(plain))) {
		t.Fatalf("%v in %q", err, text)
	}
	return values, comments
}

// withoutEmpty drops what holds nothing, which removal may tidy away.
func withoutEmpty(values map[string]any) map[string]any {
	for key, value := range values {
		object, isObject := value.(map[string]any)
		list, isList := value.([]any)
		if value == nil || isObject && len(withoutEmpty(object)) == 0 || isList && len(list) == 0 {
			delete(values, key)
		}
	}
	return values
}

// mayHoldOwn reports whether part of a file may be ctx-lsp's already, and so change or go.
func mayHoldOwn(text string) bool {
	return strings.Contains(text, serverName) || strings.Contains(strings.ToLower(text), `\u`)
}

// addAndRemove checks that each can be repeated to no effect, and returns their results.
func addAndRemove(t *testing.T, f file, original string) (added, removed string) {
	t.Helper()
	if !utf8.ValidString(original) || strings.Contains(original, "\x00") {
		t.Skip()
	}
	o, text := Options{Program: "/a b/ctx-lsp", StatusLine: true}, []byte(original)
	var results []string
	for _, o.Remove = range []bool{false, true} {
		edited, _, err := f.rewrite(text, o)
		if err != nil && (!o.Remove || mayHoldOwn(original)) {
			t.Skip(err) // The file is left as it is.
		}
		again, lines, againErr := f.rewrite(edited, o)
		if err != nil || againErr != nil || len(lines) > 0 || string(again) != string(edited) {
			t.Fatalf("%q became %q, %v, and then %q, %v", text, edited, err, again, againErr)
		}
		var found Found
		if err := f.search(edited, o, &found); err != nil || found.Server == o.Remove {
			t.Fatalf("%+v, %v in %q", found, err, edited)
		}
		text, results = edited, append(results, string(edited))
	}
	return results[0], results[1]
}

func FuzzJSONSettings(f *testing.F) {
	for _, seed := range []string{
		"", "\ufeff// a\r\n{\r\n\t\"theme\": \"dark\", // b\r\n\t/* c */\r\n}\r\n", `{"mcpServers":{"x":{"args":["//"]},},"n":1.50}`,
		`{"hooks": /* a */ {"Stop": [/* b */ {"hooks": [{"command": "say"}]} /* c */ ], "PreToolUse": null}, "statusLine": {}}`,
		`{"hooks": {"Stop": [{"hooks": [{"command": "/old/ctx-lsp hook claude"}]}]}, "mcpServers": {"ctx-lsp": {"env": {}}}}`,
		`{"mcpServers" /* a */ : /* b */ {} /* c */}`, `{"hooks": {"a": 1}, "hooks": {}}`, "{} // no line end", "// only a comment\n",
		`{"statusLine": {"padding": 1 /* a */}}`, `{"mcpServers": {"ctx-lsp": {"command": "a"}, "ctx-lsp": {}}}`,
	} {
		f.Add(seed)
	}
	claude, _ := hook.Find("claude")
	settings := file{entries: []entry{server{list: "mcpServers", args: []string{"mcp"}}, hooks{claude}, statusLine{}}}
	f.Fuzz(func(t *testing.T, text string) {
		added, removed := addAndRemove(t, settings, text)
		before, comments := readJSONC(t, text)
		with, commentsWith := readJSONC(t, added)
		after, commentsAfter := readJSONC(t, removed)
		staysStrict := !json.Valid([]byte(text)) || json.Valid([]byte(added)) && json.Valid([]byte(removed))
		keepsComments := slices.Equal(comments, commentsWith) && slices.Equal(comments, commentsAfter)
		isRestored := keepsComments && reflect.DeepEqual(withoutEmpty(before), withoutEmpty(after))
		if with["statusLine"] == nil || !staysStrict || !isRestored && !mayHoldOwn(text) {
			t.Errorf("%q became %q, and then %q", text, added, removed)
		}
	})
}

func FuzzTOMLSettings(f *testing.F) {
	for _, seed := range []string{
		"", "# 模型\r\nmodel = \"gpt-5\" # mine\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"", "a = '''\n[mcp_servers.ctx-lsp]\n'''\n",
		"[mcp_servers.\"ctx-lsp\"] # a\ncommand = \"/old/ctx-lsp\" # b\nargs = [\n  \"mcp\", # c\n]\n[mcp_servers.ctx-lsp.env]\nA = \"1\"\n[[x]]\ny = [\n[1]]\n",
		"mcp_servers.a.command = 'x'\n", "[mcp_servers]\n\n", "ratio = 0.5\nat = 2026-06-01T10:00:00+08:00\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		added, removed := addAndRemove(t, file{}, text)
		isRestored := strings.HasPrefix(added, text) && strings.TrimSpace(removed) == strings.TrimSpace(text)
		if !isRestored && !mayHoldOwn(text) {
			t.Errorf("%q became %q, and then %q", text, added, removed)
		}
	})
}
