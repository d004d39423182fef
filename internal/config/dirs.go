package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Dirs are ctx-lsp's own directories. They need not exist yet.
type Dirs struct {
	Config string // the user's settings
	Data   string // memories and the ledger, which nothing can rebuild
	Cache  string // safe to delete
}

// UserDirs follows the XDG variables where they are set, and otherwise the platform's convention.
func UserDirs() (Dirs, error) {
	home, homeErr := os.UserHomeDir()
	dirs := platformDirs(runtime.GOOS, home, os.Getenv)
	complete := filepath.IsAbs(dirs.Config) && filepath.IsAbs(dirs.Data) && filepath.IsAbs(dirs.Cache)
	if homeErr != nil && !complete {
		return Dirs{}, fmt.Errorf("cannot tell where to keep data: %w", homeErr)
	}
	return dirs, nil
}

// UserFile is the path of the user's settings.
func (d Dirs) UserFile() string {
	return filepath.Join(d.Config, "config.yaml")
}

func platformDirs(goos, home string, getenv func(string) string) Dirs {
	// A relative value would put data inside whichever project is open, so it is ignored.
	dirFrom := func(variable string, fallback ...string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(fallback...)
	}
	var config, data, cache, cacheLeaf string
	switch goos {
	case "darwin":
		config = filepath.Join(home, "Library", "Application Support")
		data, cache = config, filepath.Join(home, "Library", "Caches")
	case "windows":
		config = dirFrom("APPDATA", home, "AppData", "Roaming")
		data = dirFrom("LOCALAPPDATA", home, "AppData", "Local")
		cache, cacheLeaf = data, "cache"
	default:
		config = filepath.Join(home, ".config")
		data, cache = filepath.Join(home, ".local", "share"), filepath.Join(home, ".cache")
	}
	return Dirs{
		Config: filepath.Join(dirFrom("XDG_CONFIG_HOME", config), "ctx-lsp"),
		Data:   filepath.Join(dirFrom("XDG_DATA_HOME", data), "ctx-lsp"),
		Cache:  filepath.Join(dirFrom("XDG_CACHE_HOME", cache), "ctx-lsp", cacheLeaf),
	}
}
