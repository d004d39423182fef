package engine

import (
	"fmt"
	"path"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// modulesText describes the first modules, and names some more.
func modulesText(modules []Module, size int) string {
	if len(modules) == 0 {
		return "The project has no source files in a language that the map reads.\n"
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
		described[i].write(&text)
	}
	if rest := modules[len(described):]; len(rest) > 0 {
		var names []string
		for _, module := range firstOf(rest, len(described)) {
			names = append(names, module.Path)
		}
		fmt.Fprintf(&text, "\nOther modules: %s\n", listed(names, len(rest)))
	}
	return text.String()
}

func (m *Module) write(text *strings.Builder) {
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
		links = append(links, "uses "+m.listLinks(m.Dependencies))
	}
	if len(m.Dependents) > 0 {
		links = append(links, "used by "+m.listLinks(m.Dependents))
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
func (m *Module) listLinks(links []analysis.ModuleLink) string {
	var names []string
	for _, link := range firstOf(links, 3+len(m.Interface)/10) {
		names = append(names, shortPath(link.Path, m.Path))
	}
	return listed(names, len(links))
}

// shortPath spells a module as seen from another, if that is shorter, as it is among deep Java packages.
func shortPath(module, from string) string {
	for up := "./"; from != "."; from, up = path.Dir(from), strings.TrimPrefix(up, "./")+"../" {
		if rest, ok := strings.CutPrefix(module+"/", from+"/"); ok && len(up) < len(from) {
			return strings.TrimSuffix(up+rest, "/")
		}
	}
	if module == "." {
		return "the root"
	}
	return module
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
