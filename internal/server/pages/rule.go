//go:build !noserver

package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/subset"
)

type rulePage struct {
	// ID is the rule's, and the rest of its description comes from its METADATA.
	ID, Title, Description, Remedy string
	Record                         audit.Record
	Files                          []ruleFile
	// Hidden is set if a file is left out, as it is from a repository that the viewer cannot see.
	Hidden bool
}

type ruleFile struct {
	Name    string
	Lines   []string
	Builtin bool
}

// rule shows a rule's Rego as it was at a recorded decision. It only parses
// the rule's own files, as compiling the policy would be slow.
func (h *Handler) rule(v *visit) error {
	record, err := h.record(v)
	if err != nil {
		return err
	}
	bundle, err := h.Records.Bundle(v.ctx(), record)
	if err != nil {
		return err
	}
	page := rulePage{ID: v.r.PathValue("rule"), Record: record}
	files := filesOfRule(bundle, page.ID)
	if len(files) == 0 {
		return problem{http.StatusNotFound, "That rule has no Rego of its own",
			"The policy of that decision has no such rule. regate itself reports a few findings, such as a rule that failed."}
	}
	for _, file := range files {
		visible, err := v.canSeePolicyFile(file.Name)
		if err != nil {
			return err
		}
		if !visible {
			page.Hidden = true
			continue
		}
		page.describe(file)
		lines := strings.Split(strings.TrimRight(strings.ReplaceAll(file.Text, "\r\n", "\n"), "\n"), "\n")
		page.Files = append(page.Files, ruleFile{file.Name, lines, slices.Contains(bundle.Builtin, file)})
	}
	return v.render(http.StatusOK, "rule", page.ID, page)
}

// filesOfRule returns the files of a rule's package. For a finding that is no
// rule's, such as an obstacle to merging, it returns the built-in ones that report it.
func filesOfRule(bundle engine.Bundle, id string) []engine.File {
	if !strings.Contains(id, ".") {
		return nil
	}
	files := subset.Where(slices.Concat(bundle.Builtin, bundle.Policies), func(f engine.File) bool { return parseRule(f, id) != nil })
	if len(files) > 0 {
		return files
	}
	return subset.Where(bundle.Builtin, func(f engine.File) bool { return strings.Contains(f.Text, strconv.Quote(id)) })
}

// parseRule returns nil unless the file is in the package of the rule id.
func parseRule(file engine.File, id string) *ast.Module {
	group, name, _ := strings.Cut(id, ".")
	if !strings.Contains(file.Text, group) || !strings.Contains(file.Text, name) {
		return nil
	}
	module, err := ast.ParseModuleWithOpts(file.Name, file.Text, ast.ParserOptions{ProcessAnnotation: true, RegoVersion: ast.RegoV1})
	if err != nil || !module.Package.Path.Equal(ast.MustParseRef("data.regate.rules").Append(ast.StringTerm(group)).Append(ast.StringTerm(name))) {
		return nil
	}
	return module
}

func (p *rulePage) describe(file engine.File) {
	module := parseRule(file, p.ID)
	if module == nil {
		return
	}
	for _, metadata := range module.Annotations {
		// People also put it above the hold, and not above the package.
		if metadata.Scope == "package" || strings.HasSuffix(metadata.GetTargetPath().String(), ".hold") {
			remedy, _ := metadata.Custom["remedy"].(string)
			p.Title, p.Description, p.Remedy = cmp.Or(p.Title, metadata.Title), cmp.Or(p.Description, metadata.Description), cmp.Or(p.Remedy, remedy)
		}
	}
}

// canSeePolicyFile is false for a shared policy's file, named OWNER/REPO@REF:PATH, from a repository that the viewer cannot see.
func (v *visit) canSeePolicyFile(name string) (bool, error) {
	repository, rest, _ := strings.Cut(name, "@")
	if strings.Count(repository, "/") != 1 || !strings.Contains(rest, ":") {
		return true, nil
	}
	access, err := v.Viewer.Access(v.ctx(), repository)
	return access != signin.None, err
}
