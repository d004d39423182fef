package project

import (
	"crypto/rand"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Identity names a project across work trees, clones and moves.
type Identity struct {
	// ID is "origin:HOST/PATH", else "local:RANDOM", else "path:ROOT".
	ID string
	// Former lists IDs that this project may have had. What is stored under them belongs to it.
	Former []string
	// Name is for people, and is not unique.
	Name string
}

// historyFile, in git's common directory, lists the IDs a repository has had, one a line.
const historyFile = "ctx-lsp-id"

// Identity names the project, and notes the name in git's directory so that it
// survives a move or a new origin. A read-only repository still gets a name.
func (p Project) Identity() Identity {
	identity := p.PeekIdentity()
	if p.CommonDir == "" || slices.Contains(p.history(), identity.ID) {
		return identity
	}
	id := identity.ID
	if id == p.pathID() {
		id = "local:" + strings.ToLower(rand.Text())
	}
	p.appendHistory(id)
	// Processes that race have each added a line, and all now read the first.
	return p.PeekIdentity()
}

// PeekIdentity is [Project.Identity] without the write. A repository with no
// origin goes by its path until Identity has been called on it.
func (p Project) PeekIdentity() Identity {
	identity := Identity{ID: p.pathID(), Name: filepath.Base(p.Root)}
	if p.CommonDir == "" {
		return identity
	}
	if filepath.Base(p.CommonDir) == ".git" {
		identity.Name = filepath.Base(filepath.Dir(p.CommonDir))
	}
	history := p.history()
	if origin := canonicalURL(originURL(readSmall(filepath.Join(p.CommonDir, "config")))); origin != "" {
		identity.ID, identity.Name = "origin:"+origin, path.Base(origin)
	} else if i := slices.IndexFunc(history, isLocalID); i >= 0 {
		identity.ID = history[i]
	}
	for _, id := range append(history, p.pathID()) {
		if id != identity.ID && !slices.Contains(identity.Former, id) {
			identity.Former = append(identity.Former, id)
		}
	}
	return identity
}

func (p Project) pathID() string { return "path:" + filepath.ToSlash(p.Root) }

func isLocalID(id string) bool { return strings.HasPrefix(id, "local:") }

func (p Project) history() []string {
	var ids []string
	for line := range strings.Lines(readSmall(filepath.Join(p.CommonDir, historyFile))) {
		if id := strings.TrimSpace(line); isLocalID(id) || strings.HasPrefix(id, "origin:") {
			ids = append(ids, id)
		}
	}
	return ids
}

// appendHistory may fail silently: the project then keeps the name it had.
func (p Project) appendHistory(id string) {
	dir, err := os.OpenRoot(p.CommonDir)
	if err != nil {
		return
	}
	defer dir.Close()
	if info, err := dir.Lstat(historyFile); err == nil && !info.Mode().IsRegular() {
		return
	}
	f, err := dir.OpenFile(historyFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return
	}
	defer f.Close()
	_, _ = f.WriteString(id + "\n")
}

// originURL finds remote.origin.url in the text of a git config file.
func originURL(config string) string {
	for entry := range configEntries(config) {
		if entry.section == "remote" && entry.subsection == "origin" && entry.key == "url" {
			return entry.value
		}
	}
	return ""
}

// canonicalURL gives the HTTPS and SSH addresses of a repository one spelling,
// without credentials. A relative path says nothing of identity, and gives "".
func canonicalURL(remote string) string {
	var host, repo string
	switch {
	case strings.Contains(remote, "://"):
		u, err := url.Parse(remote)
		if err != nil {
			return ""
		}
		host, repo = u.Hostname(), u.Path
	case filepath.IsAbs(remote):
		repo = filepath.ToSlash(remote)
	default:
		var isSSH bool
		if host, repo, isSSH = strings.Cut(remote, ":"); !isSSH {
			return ""
		}
		host = host[strings.LastIndex(host, "@")+1:]
	}
	repo = strings.TrimSuffix(strings.Trim(repo, "/"), ".git")
	return strings.ToLower(host) + "/" + strings.TrimSuffix(repo, "/")
}
