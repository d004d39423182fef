package window_test

import (
	"encoding/json"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory/window"
)

func FuzzCompress(f *testing.F) {
	f.Add(`[{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"parse_config fails. 必须用 v2。"},{"type":"image"}]},`+
		`{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"run","arguments":"{}"}}]},{"role":"tool","content":"ERROR: no"},`+
		`{"role":"user","content":"go on"}]`, uint16(60))
	f.Fuzz(func(t *testing.T, text string, limit uint16) {
		var messages []window.Message
		if json.Unmarshal([]byte(text), &messages) != nil || limit == 0 {
			return
		}
		result, err := window.Compress(t.Context(), messages, window.Options{MaxTokens: int(limit), Ratio: 1})
		if err != nil {
			return
		}
		if _, err := json.Marshal(result); err != nil || result.Tokens > int(limit) {
			t.Errorf("%d tokens for a limit of %d: %v", result.Tokens, limit, err)
		}
	})
}
