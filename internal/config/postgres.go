package config

import (
	"errors"
	"os"
)

// Postgres names the database for memories and the ledger, under memory.long_term.backend: postgres.
type Postgres struct {
	URL string `yaml:"url"`
	// URLEnv names an environment variable that holds the URL instead.
	URLEnv string `yaml:"url_env"`
}

// Address returns the URL. It has no default, so that data goes only where the user has said.
func (p Postgres) Address() (string, error) {
	switch {
	case p.URL != "" && p.URLEnv != "":
		return "", errors.New("set postgres.url or postgres.url_env, not both")
	case p.URL != "":
		return p.URL, nil
	case p.URLEnv == "":
		return "", errors.New("the backend is postgres, so set postgres.url or postgres.url_env in the user's settings")
	}
	if url := os.Getenv(p.URLEnv); url != "" {
		return url, nil
	}
	return "", errors.New("the environment variable that postgres.url_env names is not set")
}
