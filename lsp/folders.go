package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ctx-lsp/ctx-lsp/internal/project"
)

// A folder is one that the editor has open, with the root of the project around it.
type folder struct{ name, root string }

func (s *server) addFolder(u uri.URI) {
	name := fileName(string(u))
	if name == "" {
		return
	}
	p, err := project.Find(name)
	if err != nil {
		s.logf("%v", err)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders = append(s.folders, folder{name, p.Root})
}

func (s *server) openFolders() {
	for _, root := range s.folderRoots() {
		s.workspaceAt(root)
	}
}

func (s *server) folderRoots() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var roots []string
	for _, f := range s.folders {
		roots = append(roots, f.root)
	}
	return roots
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	s.mu.Lock()
	for _, removed := range params.Event.Removed {
		s.folders = slices.DeleteFunc(s.folders, func(f folder) bool { return f.name == fileName(string(removed.URI)) })
	}
	s.mu.Unlock()
	for _, added := range params.Event.Added {
		s.addFolder(added.URI)
	}

	roots := s.folderRoots()
	for _, w := range s.allWorkspaces() {
		if innermost(roots, w.root) == "" && len(params.Event.Removed) > 0 {
			s.mu.Lock()
			delete(s.workspaces, w.root)
			s.mu.Unlock()
			s.background("closing a project", func(context.Context) { w.close() })
		}
	}
	s.openFolders()
	s.reassignDocuments()
}

// reassignDocuments moves each document to the workspace that now holds it, if any.
func (s *server) reassignDocuments() {
	for name, d := range s.openDocuments() {
		w, path := s.workspaceOf(name)
		if w == d.workspace {
			continue
		}
		moved := *d
		moved.workspace, moved.path = w, path
		s.mu.Lock()
		s.store(name, &moved)
		d.workspace.removeOverlay(d.path)
		w.setOverlay(path, string(d.text))
		s.mu.Unlock()
	}
}

// workspaceOf returns the workspace that holds a file, and the file's path in it.
//
// There is none for a file outside the editor's folders, so that jumping into a
// dependency does not index it. A repository inside a folder is its own project.
func (s *server) workspaceOf(name string) (*workspace, string) {
	if name == "" || s.scratch.holds(name) {
		return nil, ""
	}
	name = project.ResolveExisting(name)
	roots := s.folderRoots()
	root := innermost(roots, name)
	if root == "" && len(roots) > 0 {
		return nil, ""
	}
	own, err := project.Find(name)
	if err != nil {
		own, err = project.Find(filepath.Dir(name)) // not saved yet
	}
	if err == nil && (root == "" || own.GitDir != "" && len(own.Root) > len(root)) {
		root = own.Root
	}
	if root == "" {
		return nil, ""
	}
	path, _ := relative(root, name)
	return s.workspaceAt(root), path
}

// innermost returns the longest of the roots that hold a file.
func innermost(roots []string, name string) string {
	best := ""
	for _, root := range roots {
		if _, inside := relative(root, name); inside && len(root) > len(best) {
			best = root
		}
	}
	return best
}

func relative(root, name string) (path string, inside bool) {
	path, err := filepath.Rel(root, name)
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

func (s *server) workspaceAt(root string) *workspace {
	s.mu.Lock()
	w, known := s.workspaces[root]
	if !known {
		w = newWorkspace(s, root)
		s.workspaces[root] = w
	}
	s.mu.Unlock()
	if !known {
		w.start()
	}
	return w
}

// allWorkspaces lists the workspaces in the order of their roots.
func (s *server) allWorkspaces() []*workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.workspaces), func(a, b *workspace) int { return strings.Compare(a.root, b.root) })
}

// defaultWorkspace serves a request that names no file. It is nil if nothing is open.
func (s *server) defaultWorkspace() *workspace {
	if roots := s.folderRoots(); len(roots) > 0 {
		return s.workspaceAt(roots[0])
	}
	if all := s.allWorkspaces(); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (s *server) registerWatcher(ctx context.Context) {
	const method = protocol.MethodWorkspaceDidChangeWatchedFiles
	options := rawJSON(map[string]any{"watchers": []any{map[string]string{"globPattern": "**/*"}}})
	params := &protocol.RegistrationParams{Registrations: []protocol.Registration{{ID: method, Method: method, RegisterOptions: options}}}
	if err := s.ask(ctx, protocol.MethodClientRegisterCapability, params, nil); err != nil && ctx.Err() == nil {
		s.logf("the editor will not report changed files: %v", err)
	}
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	workspaces := s.allWorkspaces()
	for _, change := range params.Changes {
		name := fileName(string(change.URI))
		if name == "" || strings.Contains(filepath.ToSlash(name), "/.git/") {
			continue
		}
		name = project.ResolveExisting(name)
		for _, w := range workspaces {
			if path, inside := relative(w.root, name); inside {
				w.invalidate(path)
			}
		}
	}
}
