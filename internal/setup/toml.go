package setup

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const tomlTable = "mcp_servers." + serverName

// decodeTOML returns Codex's settings apart from ctx-lsp's server, and that server.
func decodeTOML(text string) (others, own map[string]any, err error) {
	others = map[string]any{}
	if err := toml.Unmarshal([]byte(text), &others); err != nil {
		if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := wrong.Position()
			err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(wrong.Error(), "toml: "))
		}
		return nil, nil, err
	}
	servers, isTable := others["mcp_servers"].(map[string]any)
	own, _ = servers[serverName].(map[string]any)
	if delete(servers, serverName); isTable && len(servers) == 0 {
		delete(others, "mcp_servers")
	}
	return others, own, nil
}

// editTOML edits lines, since no library keeps comments, and then checks that nothing else reads differently.
func editTOML(text string, o Options) (string, []string, error) {
	others, own, err := decodeTOML(text)
	if err != nil {
		return "", nil, err
	}
	isRight := func(own map[string]any) bool {
		if o.Remove {
			return own == nil
		}
		return own["command"] == o.Program && reflect.DeepEqual(own["args"], []any{"mcp"})
	}
	if isRight(own) {
		return text, nil, nil
	}
	edited, line := withServer(text, o.Program), "+ "+tomlTable+": "+o.commandLine("mcp")
	if o.Remove {
		edited, line = withoutServer(text), "- "+tomlTable
	}
	if after, own, err := decodeTOML(edited); err != nil || !isRight(own) || !reflect.DeepEqual(others, after) {
		return "", nil, fmt.Errorf("its MCP servers are written in a form that cannot be edited safely; change [%s] by hand", tomlTable)
	}
	return edited, []string{line}, nil
}

// tableOf returns the name in a line that heads a table.
func tableOf(line string) (string, bool) {
	rest, opens := strings.CutPrefix(strings.TrimSpace(line), "[")
	name, _, closes := strings.Cut(rest, "]")
	return strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(name), opens && closes
}

func withServer(text, program string) string {
	newline := newlineOf([]byte(text))
	settings := fmt.Sprintf(`command = %s%sargs = ["mcp"]%[2]s`, compact(program), newline)
	var out strings.Builder
	var table string
	placed, inArray := false, false
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if name, ok := tableOf(line); ok {
			if table = name; table == tomlTable {
				line, placed = strings.TrimRight(line, "\r\n")+newline+settings, true
			}
		} else if table == tomlTable && (inArray || key == "command" || key == "args") {
			inArray = (inArray || key == "args") && !strings.Contains(line, "]")
			continue
		}
		out.WriteString(line)
	}
	if placed {
		return out.String()
	}
	if text != "" {
		text += newline
	}
	return text + "[" + tomlTable + "]" + newline + settings
}

func withoutServer(text string) string {
	var kept []string
	inside := false
	for line := range strings.Lines(text) {
		if name, ok := tableOf(line); ok {
			inside = name == tomlTable || strings.HasPrefix(name, tomlTable+".")
			if last := len(kept) - 1; inside && last >= 0 && strings.TrimSpace(kept[last]) == "" {
				kept = slices.Delete(kept, last, last+1)
			}
		}
		if content := strings.TrimSpace(line); !inside || content == "" || content[0] == '#' {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "")
}
