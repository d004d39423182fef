package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// text describes the first modules, and names some more.
func (o *outline) text(modules []Module, size int) string {
	if len(modules) == 0 {
		return strings.TrimSpace("The project has no source files in a language that the map reads. "+o.hint) + "\n"
	}
	var text strings.Builder
	if len(modules) > 1 {
		fmt.Fprintf(&text, "%d modules, most important first.\n", len(modules))
	}
	described := firstOf(modules, describedModules(size))
	for i := range described {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		o.write(&text, &described[i])
	}
	if rest := modules[len(described):]; len(rest) > 0 {
		var names []string
		for _, module := range firstOf(rest, len(described)) {
			names = append(names, cmp.Or(o.short[module.Path], module.Path))
		}
		fmt.Fprintf(&text, "\nOther modules: %s\n", listed(names, len(rest)))
	}
	if o.hint != "" && size > 0 {
		fmt.Fprintf(&text, "\n%s\n", o.hint)
	}
	return text.String()
}

func (o *outline) write(text *strings.Builder, m *Module) {
	fmt.Fprintf(text, "%s/  %s", m.Path, plural.Of(m.Files, "file"))
	if m.Test {
		text.WriteString(" of tests")
	}
	if m.Summary != "" {
		text.WriteString(". " + m.Summary)
	}
	text.WriteString("\n")
	var links []string
	if len(m.Dependencies) > 0 {
		links = append(links, "uses "+o.listLinks(m, m.Dependencies))
	}
	if len(m.Dependents) > 0 {
		links = append(links, "used by "+o.listLinks(m, m.Dependents))
	}
	if len(links) > 0 {
		fmt.Fprintf(text, "  %s\n", strings.Join(links, "; "))
	}
	for _, s := range m.Interface {
		fmt.Fprintf(text, "  %s%s  %s:%d%s\n", strings.Repeat("  ", s.nesting), s.Signature, path.Base(s.Path), s.Line, s.flowNote())
	}
	if more := m.Public - len(m.Interface); more > 0 {
		fmt.Fprintf(text, "  (+%d public)\n", more)
	}
}

// listLinks names the strongest links: a few, or more where the module is shown at length.
func (o *outline) listLinks(m *Module, links []analysis.ModuleLink) string {
	var names []string
	for _, link := range firstOf(links, 3+len(m.Interface)/10) {
		names = append(names, cmp.Or(o.short[link.Path], link.Path))
	}
	return listed(names, len(links))
}

// shortPaths returns a short form for each module that lies deep, as Java's do: its first
// folder, and as many of its last as tell it from the others. The map accepts these too.
func shortPaths(modules []analysis.Module) map[string]string {
	const kept, leastDropped = 2, 3
	forms := func(path string) (forms []string) {
		folders := strings.Split(path, "/")
		for from := len(folders) - kept; from > 0; from-- {
			forms = append(forms, folders[0]+"/.../"+strings.Join(folders[from:], "/"))
		}
		return forms
	}
	users := map[string]int{}
	for _, m := range modules {
		for _, form := range forms(m.Path) {
			users[form]++
		}
	}
	short := map[string]string{".": "the root"}
	for _, m := range modules {
		all := forms(m.Path)
		if at := slices.IndexFunc(all, func(form string) bool { return users[form] == 1 }); at >= 0 && len(all)-1-at >= leastDropped {
			short[m.Path] = all[at]
		}
	}
	return short
}

func (s *InterfaceSymbol) flowNote() string {
	var parts []string
	for _, relation := range s.Relations {
		part := relation.Name + " " + relation.Symbols[0].Qualified
		if relation.Total > 1 {
			part += fmt.Sprintf(" +%d", relation.Total-1)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	return "  " + strings.Join(parts, "; ")
}
