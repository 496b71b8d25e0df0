package draft

import (
	"fmt"
	"strings"
)

// Package is one Rego file of a draft, with its tests.
type Package struct {
	// Name is the last part of the package's path. A package that uses it gets the import by itself.
	Name string
	// Remedy, Pending and Quiet go into the METADATA of a rule.
	Remedy         string
	Pending, Quiet bool

	path               string
	title, description string
	// rules stand before the helpers that they use.
	rules, helpers []string
	defined        map[string]string
	names          names
	groups         []testGroup
}

// Rule adds a rule of the group imported. Its id is made of the title, or of the
// fallback if the title has no Latin letters.
func (d *Draft) Rule(title, description, fallback string) *Package {
	return d.add("regate.rules.imported", d.names.unique(title, fallback), title, description)
}

// Helper adds a package below imported.FOLDER, for rules to use.
func (d *Draft) Helper(folder, title, description string) *Package {
	return d.add("imported."+folder, d.names.unique(title, "rule"), title, description)
}

func (d *Draft) add(parent, name, title, description string) *Package {
	p := &Package{Name: name, path: parent + "." + name, title: title, description: description, defined: map[string]string{}, names: names{name: true}}
	d.packages = append(d.packages, p)
	return p
}

// Write adds Rego as it is.
func (p *Package) Write(rego string) { p.rules = append(p.rules, rego) }

// When adds a rule with this head, under the conditions.
func (p *Package) When(head string, conditions ...Condition) {
	p.Write(Definition(head, p.lines(All(conditions...))...))
}

// Define adds a helper, and returns its name. write is given the name.
func (p *Package) Define(name string, write func(name string) string) string {
	key := write(name)
	if _, done := p.defined[key]; !done {
		p.defined[key] = p.names.unique(name, "condition")
		p.helpers = append(p.helpers, write(p.defined[key]))
	}
	return p.defined[key]
}

// Named returns the condition as one expression, which is a helper's name if it takes several.
func (p *Package) Named(name string, c Condition) string {
	if expr, ok := c.oneOf(); ok {
		return expr
	}
	if c.join == single {
		return c.Expr
	}
	bodies := [][]string{{"# regal ignore:constant-condition", "false"}}
	if c.join == allOf {
		bodies = [][]string{p.lines(c)}
	} else if len(c.parts) > 0 {
		bodies = convert(c.parts, p.lines)
	}
	if name == "" {
		topics := c.topics()
		name = strings.Join(topics[:min(len(topics), 3)], " or ") + " matches"
	}
	return p.Define(name, func(name string) string {
		return strings.Join(convert(bodies, func(body []string) string { return Definition(name, body...) }), "\n\n")
	})
}

// Unless returns what is true unless the condition is known to be true. Unlike
// [Not], it is true of a condition that was not translated.
func (p *Package) Unless(c Condition) Condition {
	if c.join == single && c.IsTranslated() {
		return Not(c)
	}
	return Not(c.As(p.Named("", c), c.Words(), "hold"))
}

func (p *Package) lines(c Condition) []string {
	return convert(c.Parts(), func(part Condition) string { return p.Named("", part) })
}

// Definition returns a Rego rule with a head and the lines of its body.
func Definition(head string, body ...string) string {
	const longestRule = 28 // Regal's limit, less the head and the brace
	lines := strings.Join(body, "\n")
	switch {
	case len(body) == 0 && strings.Contains(head, " "):
		return head
	case len(body) == 0:
		return head + " := true"
	case len(head)+len(lines) < 100 && !strings.Contains(head+lines, "\n"):
		return head + " if " + lines
	case strings.Count(head+lines, "\n") >= longestRule:
		head = "# regal ignore:rule-length\n" + head
	}
	return fmt.Sprintf("%s if {\n%s\n}", head, lines)
}

func (p *Package) header() string {
	var custom string
	if p.Remedy != "" {
		custom += "#   remedy: " + p.Remedy + "\n"
	}
	if p.Pending {
		custom += "#   pending: true\n"
	}
	if p.Quiet {
		custom += "#   quiet: true\n"
	}
	if custom != "" {
		custom = "# custom:\n" + custom
	}
	title := metadata("title", p.title)
	if title == "" {
		title = metadata("title", p.Name)
	}
	return "# METADATA\n" + title + metadata("description", p.description) + custom + "package " + p.path
}
