package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ctx-lsp/ctx-lsp/internal/db/pg"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// MigrateRequest asks to bring the user's local data, of all projects, to PostgreSQL.
type MigrateRequest struct {
	// DryRun does not connect, and so counts everything as added.
	DryRun bool `json:"dry_run,omitempty"`
}

// MigrateResult says what was copied.
type MigrateResult struct {
	From     string            `json:"from"`
	To       string            `json:"to"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Projects []MigratedProject `json:"projects"`
	Global   memory.Absorbed   `json:"global"`
	Requests meter.Copied      `json:"requests"`
}

// MigratedProject counts one project's memories.
type MigratedProject struct {
	Project string `json:"project"`
	memory.Absorbed
}

// Migrate copies the memories and the usage in the local database to the
// PostgreSQL server in the settings. It leaves the local data as it is, and is safe to repeat.
// It is not among the [Operations], so that no client of a service can publish its owner's data.
func (e *Engine) Migrate(ctx context.Context, r MigrateRequest) (*MigrateResult, error) {
	if !e.usesPostgres() {
		return nil, fmt.Errorf("first set memory.long_term.backend to postgres, and postgres.url, in %s", e.dirs.UserFile())
	}
	url, err := e.config.Postgres.Address()
	if err != nil {
		return nil, err
	}
	result := &MigrateResult{From: e.localDatabase(), DryRun: r.DryRun, Projects: []MigratedProject{}}
	if result.To, err = pg.Name(url); err != nil {
		return nil, err
	}
	if _, err := os.Stat(result.From); errors.Is(err, fs.ErrNotExist) {
		return result, nil
	}
	if err = e.migrateMemories(ctx, result); err == nil {
		err = e.migrateUsage(ctx, result)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the local data is untouched, and it is safe to migrate again", err)
	}
	return result, nil
}

func (e *Engine) migrateMemories(ctx context.Context, result *MigrateResult) error {
	local, err := sqlite.Open(ctx, result.From)
	if err != nil {
		return err
	}
	defer local.Close()
	scopes, err := local.Scopes(ctx)
	if err != nil {
		return err
	}
	var team memoryStore
	if !result.DryRun {
		if team, err = e.openStore(ctx); err != nil {
			return err
		}
	}
	for _, scope := range scopes {
		project, isProject := memory.ProjectOf(scope)
		from := memory.New(local, memory.Options{Project: project})
		to := memory.New(team, memory.Options{Project: team.project(project), Owner: team.member})
		var absorbed memory.Absorbed
		switch {
		case result.DryRun:
			err = local.View(ctx, func(reader memory.Reader) error {
				all, err := reader.Changes(scope, 0)
				absorbed.Added = len(all.Put)
				return err
			})
		case isProject:
			absorbed, err = to.Absorb(ctx, from)
		default:
			absorbed, err = to.AbsorbGlobal(ctx, from)
		}
		if err != nil {
			return err
		}
		if isProject {
			result.Projects = append(result.Projects, MigratedProject{Project: project, Absorbed: absorbed})
		} else {
			result.Global = absorbed
		}
	}
	return nil
}

func (e *Engine) migrateUsage(ctx context.Context, result *MigrateResult) error {
	local, err := meter.OpenSQLite(ctx, result.From)
	if err != nil {
		return err
	}
	defer local.Close()
	if result.DryRun {
		return meter.New(local, meter.Options{}).Records(ctx, meter.Filter{}, func(*meter.Record) { result.Requests.Added++ })
	}
	team, err := e.openLedger(ctx)
	if err != nil {
		return err
	}
	result.Requests, err = meter.Copy(ctx, team, local)
	return err
}
