package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/httpapi"
	"github.com/ctx-lsp/ctx-lsp/internal/proxy"
)

// lastWrites is how long the service may wait for a busy database once its requests have ended.
const lastWrites = time.Minute

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the operations over HTTP, with the usage page and the metering proxy",
		Long: `Serve the operations over HTTP, with the usage page and the metering proxy.

It serves the projects given with --project, else those under service.projects in
the user's settings, else the one it is started in. Every request needs a token:
the owner's, which is CTX_LSP_TOKEN or one that is made, or one from "serve token add".`,
		Example: `  ctx-lsp serve
  ctx-lsp serve --listen 127.0.0.1:8080 --project shop=/srv/shop --project /srv/site
  ctx-lsp serve token add ada --agent`,
	}
	listen := cmd.Flags().String("listen", "", "listen on `HOST:PORT` (default "+config.Default().Service.Listen+")")
	projects := cmd.Flags().StringArray("project", nil, "serve the project at `[NAME=]DIR`; may be repeated")
	cmd.AddCommand(tokenCommand(), &cobra.Command{
		Use: "openapi", Short: "Print the service's OpenAPI description", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			description, err := httpapi.OpenAPI(programVersion())
			if err != nil {
				return err
			}
			return writeJSON(cmd.OutOrStdout(), description)
		},
	})
	return withEngine(cmd, func(ctx context.Context, in *invocation) error {
		options, err := serviceOptions(in, *listen, *projects)
		if err != nil {
			return err
		}
		server, err := httpapi.Listen(options)
		if err != nil {
			return err
		}
		announce(in, server.URL(), options)
		extendGrace(ctx, time.Duration(options.Service.DrainSeconds)*time.Second+lastWrites)
		if err = server.Serve(ctx); err != nil && ctx.Err() != nil {
			in.warn(err.Error()) // After a signal, nothing else would print it.
		}
		return err
	})
}

func serviceOptions(in *invocation, listen string, projects []string) (httpapi.Options, error) {
	options := httpapi.Options{OwnerToken: strings.TrimSpace(os.Getenv("CTX_LSP_TOKEN")), Version: programVersion(), Warn: in.warn}
	var err error
	if options.Dirs, err = config.UserDirs(); err != nil {
		return options, err
	}
	settings, err := config.Load(options.Dirs, in.Root())
	if err != nil {
		return options, err
	}
	options.Service, options.Proxy = settings.Service, settings.Proxy
	service := &options.Service
	// Go would take an empty host for every interface; that has to be asked for by name.
	if service.Listen = cmp.Or(listen, service.Listen); strings.HasPrefix(service.Listen, ":") {
		service.Listen = "127.0.0.1" + service.Listen
	}
	if len(projects) == 0 && len(service.Projects) == 0 {
		service.Projects = map[string]config.Path{filepath.Base(in.Root()): config.Path(in.Root())}
	} else if len(projects) > 0 {
		service.Projects = map[string]config.Path{}
	}
	for _, project := range projects {
		name, dir, isNamed := strings.Cut(project, "=")
		if !isNamed {
			name, dir = "", project
		}
		if dir, err = in.Abs(dir); err != nil {
			return options, err
		}
		if name = cmp.Or(name, filepath.Base(dir)); service.Projects[name] != "" {
			return options, engine.Invalidf("two projects are named %s; name them with --project NAME=DIR", name)
		}
		service.Projects[name] = config.Path(dir)
	}
	return options, nil
}

func announce(in *invocation, url string, options httpapi.Options) {
	in.warn("listening on " + url)
	for _, name := range slices.Sorted(maps.Keys(options.Service.Projects)) {
		in.warn(fmt.Sprintf("project %s is %s", name, options.Service.Projects[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(options.Proxy.Upstreams)) {
		in.warn("proxy at " + url + proxy.Prefix + name)
	}
	if options.OwnerToken == "" {
		in.warn("the owner's token is in " + httpapi.OwnerTokenFile(options.Dirs))
	}
}
