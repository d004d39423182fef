package project

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ExcludeFiles lists the files outside the tree whose ignore rules git follows
// here, weakest first: the user's global excludes, then info/exclude.
func (p Project) ExcludeFiles() (files []string) {
	candidates := []string{filepath.Join(userGitDir(), "ignore")}
	if file := p.setting("core", "excludesfile"); file != "" {
		candidates[0] = follow(p.Root, expandHome(file))
	}
	if p.CommonDir != "" {
		candidates = append(candidates, filepath.Join(p.CommonDir, "info", "exclude"))
	}
	for _, file := range candidates {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			files = append(files, file)
		}
	}
	return files
}

// UserName returns the name that git would commit under here, or "".
func (p Project) UserName() string { return p.setting("user", "name") }

func userGitDir() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
}

// setting returns a value from the user's and the repository's git settings.
func (p Project) setting(section, key string) (value string) {
	configs := []string{filepath.Join(userGitDir(), "config"), expandHome("~/.gitconfig")}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		configs = []string{global}
	}
	if p.CommonDir != "" {
		configs = append(configs, filepath.Join(p.CommonDir, "config"))
	}
	for _, config := range configs {
		value = cmp.Or(p.settingIn(config, section, key, maxIncludeDepth), value)
	}
	return value
}

// maxIncludeDepth ends a circle of config files that include each other.
const maxIncludeDepth = 3

// settingIn returns the last value of a setting in a config file and those it includes.
func (p Project) settingIn(config, section, key string, depth int) (value string) {
	for entry := range configEntries(readSmall(config)) {
		included := entry.section == "include" || entry.section == "includeif" && p.meets(entry.subsection)
		switch {
		case entry.section == section && entry.key == key:
			value = entry.value
		case included && entry.key == "path" && depth > 0:
			value = cmp.Or(p.settingIn(follow(filepath.Dir(config), expandHome(entry.value)), section, key, depth-1), value)
		}
	}
	return value
}

// meets evaluates an includeIf condition on the git directory. Other conditions count as unmet.
func (p Project) meets(condition string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	pattern, gitDir := filepath.ToSlash(expandHome(pattern)), filepath.ToSlash(p.GitDir)
	if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if kind == "gitdir/i" {
		kind, pattern, gitDir = "gitdir", strings.ToLower(pattern), strings.ToLower(gitDir)
	}
	matches, _ := doublestar.Match(pattern, gitDir)
	return kind == "gitdir" && gitDir != "" && matches
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return home + "/" + rest
	}
	return path
}

// A configEntry is one setting of a git config file. Its section and key are in lower case.
type configEntry struct{ section, subsection, key, value string }

func configEntries(config string) iter.Seq[configEntry] {
	return func(yield func(configEntry) bool) {
		var section, subsection string
		for line := range strings.Lines(config) {
			line = strings.TrimSpace(line)
			if header, ok := strings.CutPrefix(line, "["); ok {
				header, line, _ = strings.Cut(header, "]")
				section, subsection, _ = strings.Cut(header, `"`)
				section, subsection = strings.ToLower(strings.TrimSpace(section)), strings.TrimSuffix(strings.TrimSpace(subsection), `"`)
			}
			key, value, ok := strings.Cut(line, "=")
			if ok && !yield(configEntry{section, subsection, strings.ToLower(strings.TrimSpace(key)), configValue(strings.TrimSpace(value))}) {
				return
			}
		}
	}
}

func configValue(value string) string {
	if quoted, ok := strings.CutPrefix(value, `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
	} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
		value = value[:comment]
	}
	return strings.TrimSpace(value)
}
