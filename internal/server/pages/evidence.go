//go:build !noserver

package pages

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/server/signin"
)

// evidence sends the bundle, which has snapshots, and so is for writers.
func (h *Handler) evidence(v *visit) error {
	scope, err := h.coverageScope(v)
	if err != nil {
		return err
	}
	if len(scope.problems) > 0 {
		return problem{http.StatusBadRequest, "There is no bundle for those filters", scope.problems[0]}
	}
	if len(scope.chosen.Items) == 0 {
		return errNotFound
	}
	for _, name := range scope.chosen.Items {
		if _, err := v.need(signin.Write, name); err != nil {
			return err
		}
		if err := h.checkChains(v, name); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	err = h.cover(v, scope, func(auditor *coverage.Auditor) error {
		if err := h.checkPolicies(v, auditor.Rows); err != nil {
			return err
		}
		return auditor.WriteBundle(&out)
	})
	if err != nil {
		return err
	}
	return v.download("regate-evidence.zip", "application/zip", out.Bytes())
}

// refuseBundle is for a bundle that would show too much. It could not be verified with that part left out.
func refuseBundle(why string) error {
	return problem{http.StatusForbidden, "You cannot download this bundle", why + " Ask an owner of the organisation, or the operator to run `regate audit coverage --bundle`."}
}

// checkChains refuses a repository whose records share an imported chain with one that the viewer cannot see.
func (h *Handler) checkChains(v *visit, name string) error {
	others, err := database.Column[string](v.ctx(), h.DB.Read, `SELECT DISTINCT repository FROM audit_records WHERE chain IN (
		SELECT name FROM audit_chains WHERE repository = '' AND EXISTS (SELECT 1 FROM audit_records WHERE chain = name AND repository = $1))`, name)
	if slices.ContainsFunc(others, func(other string) bool { return v.Viewer.Role(other) == signin.None }) {
		return refuseBundle("The records of " + name + " were imported together with those of a repository that you cannot see.")
	}
	return err
}

// checkPolicies refuses rows that were decided with Rego from a repository that the viewer cannot see.
func (h *Handler) checkPolicies(v *visit, rows []coverage.Row) error {
	checked := map[string]bool{}
	for _, row := range rows {
		if row.Record == "" || checked[row.Policy] {
			continue
		}
		checked[row.Policy] = true
		record, err := h.findRecord(v.ctx(), row.Repository, row.Number, row.Record)
		if err != nil {
			return err
		}
		bundle, err := h.Records.Bundle(v.ctx(), record)
		if err != nil {
			return err
		}
		for _, file := range bundle.Policies {
			if visible, err := v.canSeePolicyFile(file.Name); err != nil {
				return err
			} else if !visible {
				return refuseBundle("It has the rules of a shared policy, from a repository that GitHub does not let you see.")
			}
		}
	}
	return nil
}
