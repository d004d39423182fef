package lsp

import (
	"encoding/json"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
)

// switches are the editor's own settings. A feature is on unless they or a
// settings file turn it off.
type switches struct {
	Hover       bool `json:"hover"`
	CodeActions bool `json:"codeActions"`
	CodeLens    bool `json:"codeLens"`
	Diagnostics bool `json:"diagnostics"`
	Meter       bool `json:"meter"`
}

func allOn() *switches {
	return &switches{Hover: true, CodeActions: true, CodeLens: true, Diagnostics: true, Meter: true}
}

func (s *server) enabled(e *engine.Engine) config.Editor {
	return e.Settings().Editor.And(config.Editor(*s.switches.Load()))
}

type didChangeConfigurationParams struct {
	Settings json.RawMessage `json:"settings"`
}

func (s *server) didChangeConfiguration(params *didChangeConfigurationParams) {
	s.applySettings(params.Settings)
	for _, w := range s.allWorkspaces() {
		wake(w.due)
	}
	wake(s.meterDue)
}

// applySettings takes the switches bare or under "ctx-lsp", since editors differ.
func (s *server) applySettings(text []byte) {
	var sections map[string]json.RawMessage
	if json.Unmarshal(text, &sections) != nil || len(sections) == 0 {
		return // editors send null, {} or [] for no settings
	}
	if own, ok := sections["ctx-lsp"]; ok {
		text = own
	}
	next := allOn()
	if err := json.Unmarshal(text, next); err != nil {
		s.showMessage(protocol.MessageTypeWarning, "each of the editor's settings must be true or false: "+err.Error())
	}
	s.switches.Store(next)
}
