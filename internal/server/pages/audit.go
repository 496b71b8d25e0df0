//go:build !noserver

package pages

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/page"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/server/figures"
	"github.com/regate-dev/regate/internal/server/signin"
)

type auditPage struct {
	figures.Figures
	Rows    paged[figures.Decision]
	Waivers paged[figures.Waiver]
	// Problems say what is wrong with the filters.
	Problems []string
	Days     int
}

// period reads the parameters since and until. A wrong one is left open, and told of.
func (v *visit) period() (period audit.Period, problems []string) {
	var sinceErr, untilErr error
	if since := v.Param("since"); since != "" {
		period.Since, _, sinceErr = audit.ParsePeriod(since)
	}
	if until := v.Param("until"); until != "" {
		_, period.Before, untilErr = audit.ParsePeriod(until)
	}
	if sinceErr != nil {
		problems = append(problems, "From is not a day of the calendar, so it filters nothing.")
	}
	if untilErr != nil {
		problems = append(problems, "To is not a day of the calendar, so it filters nothing.")
	}
	if period.IsEmpty() {
		problems = append(problems, "From is after To, so nothing matches.")
	}
	return period, problems
}

// chosenRepositories returns the one that the parameter repository names, or else all in which the viewer has a role.
func (v *visit) chosenRepositories() ([]string, error) {
	name := strings.ToLower(v.Param("repository"))
	if name == "" {
		return v.Viewer.Names(), nil
	}
	_, err := v.need(signin.Read, name)
	return []string{name}, err
}

func (h *Handler) selection(v *visit) (selection figures.Selection, problems []string, err error) {
	filter := figures.Filter{
		Search: v.Param("text"), Verdict: engine.Verdict(v.Param("verdict")), Result: v.Param("result"), Rule: v.Param("rule"), Author: v.Param("author"),
	}
	if filter.Repositories, err = v.chosenRepositories(); err != nil {
		return selection, nil, err
	}
	filter.Period, problems = v.period()
	selection, err = h.decisions.Select(v.ctx(), filter)
	return selection, problems, err
}

func (h *Handler) audit(v *visit) error {
	selection, problems, err := h.selection(v)
	if err != nil {
		return err
	}
	data := auditPage{Figures: selection.Figures, Problems: problems, Days: figures.Days, Waivers: pageOf(v, "waivers", selection.Waivers)}
	data.Rows.Pager = v.pager("page", selection.Decisions)
	data.Rows.Items = selection.Rows(data.Rows.Pager.First-1, data.Rows.Pager.Last)
	return v.render(http.StatusOK, "audit", "Audit", data)
}

// maxExported bounds the memory of one export.
const maxExported = 10_000

// export gives the chosen decisions as `regate audit report` or `regate audit list --format csv` does.
func (h *Handler) export(v *visit) error {
	selection, _, err := h.selection(v)
	if err != nil {
		return err
	}
	if selection.Decisions > maxExported {
		return problem{http.StatusBadRequest, "That is too many decisions for one file",
			fmt.Sprintf("Narrow the filters to %s, or run `regate audit report` on the database.", count(maxExported, "decision"))}
	}
	steps, notes, err := h.steps(v, selection.Rows(0, selection.Decisions))
	if err != nil {
		return err
	}
	var out bytes.Buffer
	name, contentType := "regate-audit.html", "text/html; charset=utf-8"
	if v.Param("format") == "csv" {
		name, contentType, err = "regate-audit.csv", "text/csv; charset=utf-8", view.CSV(&out, view.Entries(steps))
	} else {
		err = page.Write(&out, steps, notes...)
	}
	if err != nil {
		return err
	}
	return v.download(name, contentType, out.Bytes())
}

// steps reads the records of some decisions, oldest first.
func (h *Handler) steps(v *visit, decisions []figures.Decision) (steps []audit.Step, notes []string, err error) {
	read := map[string]audit.Step{}
	for _, d := range slices.Backward(decisions) {
		if _, ok := read[d.Record]; !ok {
			history, err := h.Records.History(v.ctx(), d.Repository, d.Number)
			if errors.Is(err, audit.ErrDamaged) {
				notes = append(notes, err.Error())
			} else if err != nil {
				return nil, nil, err
			}
			for _, step := range history {
				read[step.ID] = step
			}
		}
		if step, ok := read[d.Record]; ok {
			steps = append(steps, step)
		}
	}
	return steps, notes, nil
}
