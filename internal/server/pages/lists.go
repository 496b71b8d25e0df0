//go:build !noserver

package pages

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/server/standing"
	"github.com/regate-dev/regate/internal/subset"
)

type pullList = paged[standing.Summary]

func sum(byRepository map[string]standing.Counts) standing.Counts {
	all := standing.Counts{}
	for _, counts := range byRepository {
		for stage, n := range counts {
			all[stage] += n
		}
	}
	return all
}

func (h *Handler) list(v *visit, param string, filter standing.Filter) (list pullList, err error) {
	counts, err := h.standings.Count(v.ctx(), filter)
	if err != nil {
		return list, err
	}
	list.Pager = v.pager(param, sum(counts).Total())
	list.Items, err = h.standings.List(v.ctx(), filter, list.Pager.First-1, pageSize)
	return list, err
}

// maxLookups bounds the repositories that one page asks GitHub about.
const maxLookups = 20

func (h *Handler) mine(v *visit) error {
	authored, err := h.standings.RepositoriesOf(v.ctx(), v.Viewer.Login)
	if err != nil {
		return err
	}
	// A contributor from outside has pull requests in public repositories, and no role there.
	var visible []string
	lookups := 0
	for _, name := range authored {
		access := v.Viewer.Role(name)
		if access == signin.None && lookups < maxLookups {
			lookups++
			if access, err = v.Viewer.Access(v.ctx(), name); err != nil {
				return err
			}
		}
		if access != signin.None {
			visible = append(visible, name)
		}
	}
	var page struct{ Own, ToReview pullList }
	if page.Own, err = h.list(v, "page", standing.Filter{Repositories: visible, Author: v.Viewer.Login}); err != nil {
		return err
	}
	page.ToReview, err = h.list(v, "reviews", standing.Filter{Repositories: v.Viewer.Names(), Reviewer: v.Viewer.Login, Teams: v.Viewer.Teams})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "mine", "Mine", page)
}

// overview is the page of one repository, or of all.
type overview struct {
	// NotGated is why the server does not gate the one repository.
	NotGated string
	// Counts are of all that is listed, whatever the filters.
	Counts       standing.Counts
	Pulls        pullList
	Upstream     pullList
	Broken       paged[standing.Repository]
	Queues       paged[queueView]
	Repositories paged[repositoryRow]
}

type repositoryRow struct {
	Name   string
	Counts standing.Counts
}

func (h *Handler) organization(v *visit) error {
	page, err := h.overview(v, v.Viewer.Names())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "overview", "Repositories", page)
}

func (h *Handler) repository(v *visit) error {
	page, err := h.overview(v, []string{strings.ToLower(v.Repo.String())})
	if err != nil {
		return err
	}
	if page.NotGated, err = h.Backend.WhyNotGated(v.ctx(), v.Repo); err != nil {
		return err
	}
	return v.render(http.StatusOK, "overview", v.Repo.String(), page)
}

func (h *Handler) overview(v *visit, names []string) (page overview, err error) {
	counts, err := h.standings.Count(v.ctx(), standing.Filter{Repositories: names})
	if err != nil {
		return page, err
	}
	page.Counts = sum(counts)
	filter := standing.Filter{Repositories: names, Stage: standing.Stage(v.Param("stage")), Search: v.Param("q")}
	if page.Pulls, err = h.list(v, "page", filter); err != nil {
		return page, err
	}
	if page.Upstream, err = h.list(v, "upstream", standing.Filter{Repositories: names, Stage: standing.Upstream}); err != nil {
		return page, err
	}
	repositories, err := h.standings.Repositories(v.ctx(), names)
	if err != nil {
		return page, err
	}
	var rows []repositoryRow
	var queues []queueView
	for _, r := range repositories {
		rows = append(rows, repositoryRow{r.Name, counts[r.Name]})
		queues = append(queues, queuesOf(r)...)
	}
	slices.SortStableFunc(rows, func(x, y repositoryRow) int { return cmp.Compare(y.Counts.Total(), x.Counts.Total()) })
	page.Repositories, page.Queues = pageOf(v, "repositories", rows), pageOf(v, "queues", queues)
	page.Broken = pageOf(v, "broken", subset.Where(repositories, func(r standing.Repository) bool { return r.Broken != "" }))
	return page, h.nameMembers(v, page.Queues.Items)
}

// queueView is the merge queue of one base branch.
type queueView struct {
	Repository, Base string
	Batch            *queue.Batch
	// Testing are the batch's members, Waiting those behind it, and Out those that are kept out.
	Testing, Waiting, Out []queueMember
	// Problem and URL say why the queue is paused.
	Problem, URL string
}

type queueMember struct {
	queue.Place
	Repository, Title string
}

func queuesOf(r standing.Repository) (views []queueView) {
	for _, base := range r.Queues.Bases() {
		q := queueView{Repository: r.Name, Base: base, Batch: r.Queues[base].Batch}
		places := r.Queues.Places(base)
		for _, place := range places {
			member := queueMember{Place: place, Repository: r.Name}
			switch {
			case place.Place == 0:
				q.Out = append(q.Out, member)
			case place.Batch != 0:
				q.Testing = append(q.Testing, member)
			default:
				q.Waiting = append(q.Waiting, member)
			}
			if place.State == "paused" {
				q.Problem, q.URL = place.Problem, place.URL
			}
		}
		if len(places) > 0 {
			views = append(views, q)
		}
	}
	return views
}

// nameMembers adds the titles of the members that the page lists: those of the batch, or for one repository all.
func (h *Handler) nameMembers(v *visit, queues []queueView) error {
	for _, q := range queues {
		lists := [][]queueMember{q.Testing}
		if v.Repo.Name != "" {
			lists = append(lists, q.Waiting, q.Out)
		}
		for _, members := range lists {
			for i := range members {
				p, err := h.standings.Pull(v.ctx(), q.Repository, members[i].Number)
				if err != nil && !errors.Is(err, standing.ErrNotFound) {
					return err
				}
				members[i].Title = p.Title
			}
		}
	}
	return nil
}
