package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

// projects are those that the owner listed, by name. No request can add one.
type projects map[string]*engine.Engine

func openProjects(options Options) (projects, error) {
	opened := projects{}
	dirs := options.Dirs
	for name, path := range options.Service.Projects {
		dir, err := filepath.EvalSymlinks(string(path))
		if err != nil {
			return nil, fmt.Errorf("project %s: %w", name, err)
		}
		warn := func(message string) { options.Warn(name + ": " + message) }
		// What the owner has typed but not saved is not for the team.
		e, err := engine.Open(dir, engine.WithDirs(dirs.Config, dirs.Data, dirs.Cache), engine.WithWarnings(warn), engine.WithOwnBuffers())
		if err != nil {
			return nil, fmt.Errorf("project %s: %w", name, err)
		}
		if e.Root() != dir {
			return nil, fmt.Errorf("project %s: %s lies within the project %s, all of which would be served; list that root", name, dir, e.Root())
		}
		opened[name] = e
	}
	if len(opened) == 0 {
		return nil, errors.New("there is no project to serve")
	}
	return opened, nil
}

func (p projects) names() []string { return slices.Sorted(maps.Keys(p)) }

// named needs no name if there is only one project.
func (p projects) named(name string) (*engine.Engine, error) {
	for listed, e := range p {
		if name == listed || (name == "" && len(p) == 1) {
			return e, nil
		}
	}
	choices := strings.Join(p.names(), ", ")
	if name == "" {
		return nil, engine.Invalidf("name a project in X-Ctx-Project or in the URL; there are: %s", choices)
	}
	return nil, fmt.Errorf("no project is served as %.80q; there are: %s", name, choices)
}

func projectName(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Ctx-Project"), r.URL.Query().Get("project"))
}

func (p projects) close() (err error) {
	for _, e := range p {
		err = errors.Join(err, e.Close())
	}
	return err
}

type projectList struct {
	Projects []string `json:"projects"`
}

func (s *Server) listProjects(w http.ResponseWriter, _ *http.Request, _ Holder) {
	writeJSON(w, http.StatusOK, projectList{Projects: s.projects.names()})
}
