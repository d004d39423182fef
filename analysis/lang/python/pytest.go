package python

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// conftest is the import of the nearest conftest.py. Each passes on the names of the next one up.
const conftest = "<conftest>"

// A fixture is declared under two names that no source can spell: the function, and what it provides.
const (
	fixturePrefix  = "fixture "
	providedPrefix = "provided "
)

// conftestCandidates lists the conftest modules above a file, nearest first.
func conftestCandidates(from string) (candidates []string) {
	for dir := folderOf(from); ; dir = folderOf(dir) {
		if module := strings.TrimPrefix(dir+"/conftest", "/"); module+".py" != from {
			candidates = append(candidates, module)
		}
		if dir == "" {
			return candidates
		}
	}
}

// decoratorsNamed returns the decorators of a definition whose names end in the given one.
func decoratorsNamed(whole node, name string) (found []node) {
	for decorator := range whole.Children() {
		if decorator.Kind() == "decorator" && lastName(decorator.Child(0)) == name {
			found = append(found, decorator.Child(0))
		}
	}
	return found
}

func stringValue(n node) string { return n.Find("string_content").Text() }

// declareFixture lets tests ask for a function by name. The result is what the function returns or yields.
func (x *extractor) declareFixture(id lang.DefID, decorator, body node) {
	name := x.NameOf(id)
	for argument := range decorator.Field("arguments").Children() {
		switch value := argument.Field("value"); argument.Field("name").Text() {
		case "name":
			name = stringValue(value)
		case "autouse":
			if value.Kind() != "false" {
				x.Def(id).Flags |= lang.Implicit
			}
		}
	}
	provided := x.Call(x.DefExpr(id), 0)
	for n := range body.Descendants() {
		if n.Kind() == "yield" {
			provided = x.element(provided)
			break
		}
	}
	x.Alias(fixturePrefix+name, x.DefExpr(id))
	x.Alias(providedPrefix+name, provided)
}

// requestFixtures records the fixtures that the current test or fixture takes, and
// returns their values by the names of its parameters.
func (x *extractor) requestFixtures(whole, parameters node, class lang.DefID) map[string]lang.ExprID {
	x.requestMarkedFixtures(whole, class)
	var given []string // by parametrize
	for _, mark := range decoratorsNamed(whole, "parametrize") {
		if arguments := mark.Field("arguments"); !strings.Contains(arguments.Text(), "indirect") {
			given = append(given, strings.FieldsFunc(arguments.Child(0).Text(), isNotInName)...)
		}
	}
	values := map[string]lang.ExprID{}
	for param := range parameters.Children() {
		if param.Kind() == "typed_parameter" {
			param = param.Child(0)
		}
		if name := param.Text(); param.Kind() == "identifier" && name != "self" && name != "request" && !slices.Contains(given, name) {
			x.Refer(x.fixture(fixturePrefix, name, class), param.Span(), lang.Invokes)
			values[name] = x.fixture(providedPrefix, name, class)
		}
	}
	return values
}

func (x *extractor) requestMarkedFixtures(whole node, class lang.DefID) {
	for _, mark := range decoratorsNamed(whole, "usefixtures") {
		for name := range mark.Field("arguments").Children() {
			x.Refer(x.fixture(fixturePrefix, stringValue(name), class), name.Span(), lang.Invokes)
		}
	}
}

// fixture looks a name up as pytest does: in the class, the module, and then each conftest.py.
func (x *extractor) fixture(prefix, name string, class lang.DefID) lang.ExprID {
	var places []lang.ExprID
	overrides := x.NameOf(x.Current()) == name // then it asks for the one further out
	if class != lang.FileDef && !overrides {
		places = append(places, x.Member(x.Self(class), prefix+name, lang.WantAny))
	}
	if class != lang.FileDef || !overrides {
		places = append(places, x.Name(prefix+name, lang.WantAny))
	}
	if prefix == providedPrefix {
		return x.First(append(places, x.Member(x.Import(conftest), prefix+name, lang.WantAny))...)
	}
	// A fixture that is imported by its name has only that.
	if id, ok := x.Defined(lang.FileDef, name); ok && x.Def(id).Kind == lang.Alias {
		places = append(places, x.DefExpr(id))
	}
	shared := x.Import(conftest)
	return x.First(append(places, x.Member(shared, prefix+name, lang.WantAny), x.Member(shared, name, lang.WantAny))...)
}
