package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Ask names the model that `ask` calls.
type Ask struct {
	// API is by default anthropic for a model whose name starts with "claude", and otherwise openai.
	API   string     `yaml:"api" oneof:"anthropic openai"`
	URL   WebAddress `yaml:"url"`
	Model string     `yaml:"model"`
	// KeyEnv names the environment variable that holds the API key.
	KeyEnv    string `yaml:"key_env"`
	MaxOutput int    `yaml:"max_output" min:"1" max:"1000000"`
}

// Service configures `serve`.
type Service struct {
	Listen string `yaml:"listen"`
	// Projects are the folders to serve, by the names that clients use.
	Projects map[string]Path `yaml:"projects"`
	// Hosts are the names that clients may reach the service by, beside localhost and addresses.
	Hosts   []string `yaml:"hosts"`
	TLSCert Path     `yaml:"tls_cert"`
	TLSKey  Path     `yaml:"tls_key"`
	// DrainSeconds is how long requests under way may take to end after a signal.
	DrainSeconds int `yaml:"drain_seconds" min:"0" max:"3600"`
}

// Proxy configures the metering proxy.
type Proxy struct {
	// Upstreams are the only base URLs that it forwards to, by name.
	Upstreams map[string]WebAddress `yaml:"upstreams"`
}

// Path is an absolute path. It may be written from "~/".
type Path string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Path) UnmarshalText(text []byte) error {
	path := string(text)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return errors.New("cannot tell where ~ is; write the whole path")
		}
		path = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		return fmt.Errorf("want a path from the root or from ~/, not %q", path)
	}
	*p = Path(path)
	return nil
}
