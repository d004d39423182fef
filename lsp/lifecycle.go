package lsp

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ctx-lsp/ctx-lsp/internal/parent"
)

type phase int

const (
	starting phase = iota // before initialize
	answered              // before initialized
	running
	shutDown
)

func (p phase) admit(method string) error {
	switch {
	case method == protocol.MethodExit:
		return nil
	case p == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case p != starting && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "already initialized")
	case p == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

func (s *server) initialize(params *protocol.InitializeParams) *protocol.InitializeResult {
	s.phase = answered
	s.client = newClient(params.Capabilities)
	s.switches.Store(allOn())
	s.applySettings(params.InitializationOptions)
	for _, folder := range initialFolders(params) {
		s.addFolder(folder)
	}
	if params.ProcessID != nil {
		alive, cancel := parent.WhileAlive(s.ctx, int(*params.ProcessID))
		context.AfterFunc(alive, func() {
			cancel()
			s.stop(nil)
		})
	}

	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "ctx-lsp", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      protocol.Boolean(true),
			},
			HoverProvider:          protocol.Boolean(true),
			CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{ownKind, protocol.CodeActionKindQuickFix}},
			CodeLensProvider:       &protocol.CodeLensOptions{},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames()},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
					Supported:           new(true),
					ChangeNotifications: protocol.Boolean(true),
				},
			},
		},
	}
}

//nolint:staticcheck // Some editors send only the deprecated rootUri.
func initialFolders(params *protocol.InitializeParams) []uri.URI {
	var uris []uri.URI
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		uris = append(uris, folder.URI)
	}
	if len(uris) == 0 && params.RootURI != nil {
		uris = append(uris, *params.RootURI)
	}
	return uris
}

func (s *server) initialized(*struct{}) {
	if s.phase != answered {
		return
	}
	s.phase = running
	s.openFolders()
	s.background("the meter", s.followMeter)
	s.background("polling", s.poll)
	if s.client.canWatchFiles {
		s.background("registering for file events", s.registerWatcher)
	}
}

// pollInterval is how soon a change to a settings file or a draft is noticed
// when the editor does not report it.
const pollInterval = time.Second

func (s *server) poll(ctx context.Context) {
	for sleep(ctx, pollInterval) {
		for _, w := range s.allWorkspaces() {
			if w.settingsChanged() {
				wake(w.due)
			}
		}
		s.guard("reading drafts", s.readDrafts)
	}
}

func (s *server) shutdown(*struct{}) any {
	s.phase = shutDown
	return nil
}

func (s *server) exit(*struct{}) {
	if s.phase != shutDown {
		s.stop(errors.New("the editor said exit without shutdown"))
	}
	s.stop(nil)
}
