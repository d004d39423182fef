package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
)

// ownKind is a source action, for which editors light no bulb.
const ownKind = protocol.CodeActionKindSource + ".ctx"

// maxDecisionBytes is the longest selection that is offered as a decision.
const maxDecisionBytes = 2000

type action struct {
	kind    protocol.CodeActionKind
	command protocol.Command
}

// codeAction reads only the document, since editors ask at every move of the cursor.
func (s *server) codeAction(_ context.Context, open documents, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	offered := []protocol.CommandOrCodeAction{}
	d := open.at(params.TextDocument.URI)
	if d == nil {
		return offered, nil
	}
	e, err := d.workspace.acquire()
	if err != nil {
		return offered, nil // the fault in the settings has been shown once
	}
	defer e.release()
	if !s.enabled(e.Engine).CodeActions {
		return offered, nil
	}
	for _, a := range actionsAt(d, selectionOf(params.Range), params.Context.Diagnostics) {
		switch {
		case !isWanted(a.kind, params.Context.Only):
		case s.client.takesCodeActions:
			offered = append(offered, &protocol.CodeAction{Title: a.command.Title, Kind: &a.kind, Command: a.command})
		default:
			offered = append(offered, &a.command)
		}
	}
	return offered, nil
}

// selectionOf takes one character for a cursor, which is how Helix reports its own.
func selectionOf(r protocol.Range) protocol.Range {
	if r.End == (protocol.Position{Line: r.Start.Line, Character: r.Start.Character + 1}) {
		r.End = r.Start
	}
	return r
}

func actionsAt(d *document, r protocol.Range, diagnostics []protocol.Diagnostic) []action {
	var actions []action
	add := func(kind protocol.CodeActionKind, title, name string, r protocol.Range, fields map[string]any) {
		actions = append(actions, action{kind, commandAt(title, name, d, r, fields)})
	}
	cursor := protocol.Range{Start: r.Start, End: r.Start}

	if r == cursor {
		add(ownKind+".context", "Assemble context for the cursor", commandAssembleContext, r, nil)
	} else {
		add(ownKind+".context", "Assemble context for the selection", commandAssembleContext, r, nil)
	}
	if i := slices.IndexFunc(diagnostics, isProblem); i >= 0 {
		message := messageOf(diagnostics[i])
		add(protocol.CodeActionKindQuickFix, "Assemble context for: "+excerpt(message, 50), commandAssembleContext,
			diagnostics[i].Range, map[string]any{"task": message})
	}
	if d.workspace.hasGit {
		add(ownKind+".context", "Assemble context for the current diff", commandAssembleContext, cursor, map[string]any{"diff": true})
	}
	add(ownKind+".impact", "Show the impact of changing this", commandImpact, cursor, nil)

	decision := decisionAt(d.text, r)
	if decision != "" && len(decision) <= maxDecisionBytes {
		kind := ownKind + ".remember"
		if r == cursor {
			kind = protocol.CodeActionKindQuickFix // the comment asks for it
		}
		add(kind, "Remember this decision: "+excerpt(decision, 50), commandRemember, r, map[string]any{"text": decision})
	}
	if decision == "" || r != cursor {
		add(ownKind+".remember", "Remember this decision…", commandRemember, cursor, nil)
	}
	for _, diagnostic := range diagnostics {
		if id, ok := outdatedMemory(diagnostic); ok {
			add(protocol.CodeActionKindQuickFix, "Keep this memory: it still holds", "ctx.memoryConfirm", cursor, map[string]any{"id": id})
			add(protocol.CodeActionKindQuickFix, "Retire this memory", "ctx.memoryReject", cursor, map[string]any{"id": id})
			break
		}
	}
	add(ownKind+".recall", "Recall decisions about this", commandRecall, r, nil)
	add(ownKind+".budget", "Show budget status", commandBudgetStatus, cursor, nil)
	return actions
}

// isProblem picks the errors and warnings, which are other servers'.
func isProblem(d protocol.Diagnostic) bool {
	return d.Severity <= protocol.DiagnosticSeverityWarning
}

func messageOf(d protocol.Diagnostic) string {
	switch message := d.Message.(type) {
	case protocol.String:
		return string(message)
	case *protocol.MarkupContent:
		return message.Value
	}
	return ""
}

func isWanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(wanted protocol.CodeActionKind) bool {
		return wanted == "" || strings.HasPrefix(string(kind)+".", string(wanted)+".")
	})
}
