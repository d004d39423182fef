package engine

import "context"

// PathsRequest asks where things are.
type PathsRequest struct{}

// PathsResult holds absolute paths.
type PathsResult struct {
	Root       string   `json:"root"`
	Project    string   `json:"project"`     // the identity that memories are filed under
	UserConfig string   `json:"user_config"` // whether or not it exists
	ConfigRead []string `json:"config_read"`
	DataDir    string   `json:"data_dir"`
	CacheDir   string   `json:"cache_dir"`
}

// Paths shows the project's root and where its settings and data are kept.
func (e *Engine) Paths(context.Context, PathsRequest) (*PathsResult, error) {
	return &PathsResult{
		Root:       e.Root(),
		Project:    e.identity().ID,
		UserConfig: e.dirs.UserFile(),
		ConfigRead: append([]string{}, e.config.Files...),
		DataDir:    e.dirs.Data,
		CacheDir:   e.dirs.Cache,
	}, nil
}
