//go:build !noserver

package pages

import (
	"strconv"
	"strings"
)

// Param returns a parameter of the address.
func (v *visit) Param(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

// With returns the page's own address with parameters changed, given as names
// and values. An empty value removes one. It leads to a list's first page unless it names another.
func (v *visit) With(pairs ...string) string { return v.At(v.r.URL.Path, pairs...) }

// At is [visit.With] for another page.
func (v *visit) At(path string, pairs ...string) string {
	query := v.r.URL.Query()
	query.Del("page")
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// Section returns the part of the site that the page is in.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}

const pageSize = 30

// pager is one page of a list.
type pager struct {
	// First and Last count from 1.
	First, Last, Total int
	Previous, Next     string
}

// pager reads the page's number from a parameter. One that is out of range is the nearest page.
func (v *visit) pager(param string, total int) pager {
	number, _ := strconv.Atoi(v.Param(param))
	return v.pagerAt(param, number, total)
}

func (v *visit) pagerAt(param string, number, total int) pager {
	last := max(1, (total+pageSize-1)/pageSize)
	number = min(max(number, 1), last)
	p := pager{First: (number-1)*pageSize + 1, Last: min(number*pageSize, total), Total: total}
	if number > 1 {
		p.Previous = v.With("page", v.Param("page"), param, strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = v.With("page", v.Param("page"), param, strconv.Itoa(number+1))
	}
	return p
}

func atMost[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// paged is the items on one page of a list.
type paged[T any] struct {
	Items []T
	Pager pager
}

func pageOf[T any](v *visit, param string, all []T) paged[T] {
	p := v.pager(param, len(all))
	return paged[T]{all[p.First-1 : p.Last], p}
}
