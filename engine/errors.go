package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/regate-dev/regate/internal/text"
)

func errorAt(at *ast.Location, format string, args ...any) error {
	message := text.Line(fmt.Sprintf(format, args...))
	if at == nil {
		return errors.New(message)
	}
	return fmt.Errorf("%s:%d: %s", at.File, max(at.Row, 1), message)
}

// unreadGroup finds the message with which lib.member makes a builtin fail.
var unreadGroup = regexp.MustCompile(`the group .* was not read; [^"]*`)

// explainErrors turns OPA's first error into one line with the place and the
// fix. The later ones mostly follow from it.
func explainErrors(err error) error {
	var list ast.Errors
	var single *ast.Error
	var failure *topdown.Error
	switch {
	case errors.As(err, &list) && len(list) > 0:
		single = list[0]
	case errors.As(err, &single):
	case errors.As(err, &failure):
		if message := unreadGroup.FindString(failure.Message); message != "" {
			return errorAt(nil, "lib.member: %s", message)
		}
		return errorAt(failure.Location, "%s", failure.Message)
	default:
		return err
	}
	return errorAt(single.Location, "%s%s", single.Message, fix(single))
}

func fix(err *ast.Error) string {
	message := err.Message
	function, undefined := strings.CutPrefix(message, "undefined function ")
	switch {
	case undefined && strings.HasPrefix(function, "time.now"):
		return "; a policy has no clock, so use time.parse_rfc3339_ns(input.now) or lib.age"
	case undefined && ast.BuiltinMap[function] != nil:
		return "; it is not allowed, because a policy must give the same answer on any machine at any time"
	case undefined && strings.HasPrefix(function, "lib."), message == "var lib is unsafe":
		return "; add import data.regate.lib"
	case undefined:
		return "; check its spelling, and the import of its package"
	case strings.HasSuffix(message, " is unsafe"):
		return "; nothing gives it a value, so check its spelling, or set it with := or some"
	case strings.HasSuffix(message, " unused"), strings.HasPrefix(message, "unused argument"):
		return "; remove it, or use it"
	case strings.Contains(message, "keyword is required"):
		return `; write rules like: hold contains "message" if { ... }`
	case message == "empty module", message == "package expected":
		return "; start the file with package regate.rules.GROUP.NAME"
	case err.Code == ast.RecursionErr:
		return "; a rule cannot read the decision, or itself"
	}
	switch detail := err.Details.(type) {
	case *ast.ParserErrorDetail:
		return fmt.Sprintf("; correct the Rego at or just before: %s", text.Shorten(detail.Line, 100))
	case nil:
		return ""
	default:
		return " (" + strings.Join(detail.Lines(), ", ") + "); make the types agree"
	}
}
