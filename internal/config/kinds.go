package config

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a time zone means the same on a machine without the database
)

// The kinds of value that settings have. One that is a choice is listed in
// choices. Any other may have a method that checks it, and tidies its spelling.
type (
	version    int
	count      int
	size       int
	glob       string
	login      string
	address    string
	source     string
	timezone   string
	clock      string
	date       string
	updateType string
	scope      string
	lintScope  string
	severity   string
	autoMode   string
	method     string
	weekday    string
)

// checker is a value that has more to it than its type.
type checker interface {
	check() error
}

var choices = map[reflect.Type][]string{
	reflect.TypeFor[updateType](): {"major", "minor", "patch", "digest", "pin", "lockfile", "replacement", "downgrade", "removal"},
	reflect.TypeFor[scope]():      {"production", "development"},
	reflect.TypeFor[ecosystem]():  strings.Fields("actions ansible bazel cargo cocoapods composer docker git go helm hex maven nix npm nuget pre-commit pub pypi rubygems swift terraform"),
	reflect.TypeFor[lintScope]():  {"all", "changed_files", "changed_lines"},
	reflect.TypeFor[severity]():   {"error", "warning", "note"},
	reflect.TypeFor[autoMode]():   {"safe", "approved", "off"},
	reflect.TypeFor[method]():     {"auto", "squash", "merge", "rebase"},
	reflect.TypeFor[weekday]():    {"mon", "tue", "wed", "thu", "fri", "sat", "sun"},
}

func (v *version) check() error {
	if *v != 1 {
		return errors.New("this regate reads version 1; write version: 1, or upgrade regate")
	}
	return nil
}

func (c *count) check() error {
	if *c < 0 {
		return errors.New("write 0 or more")
	}
	return nil
}

func (s *size) check() error {
	if *s < 1 || *s > 50 {
		return errors.New("write a number from 1 to 50")
	}
	return nil
}

func (q *Queue) check() error {
	if q.Timeout.Value() == 0 || q.StartTimeout.Value() == 0 {
		return errors.New("with a timeout of 0 no batch could pass; write one such as 2h")
	}
	return nil
}

var characterRange = regexp.MustCompile(`\[[!^]?(\w-\w)+\]|\.\[\w{1,3}\]$`)

func (g *glob) check() error {
	depth := 0
	for _, r := range *g {
		if r == '{' {
			depth++
		} else if r == '}' {
			if depth--; depth < 0 {
				break
			}
		}
	}
	switch {
	case depth != 0:
		return errors.New("its braces do not pair up; write alternatives as {a,b}")
	case characterRange.MatchString(string(*g)):
		return errors.New("brackets stand for themselves in a glob; use ? or {a,b}")
	case *g == "":
		return errors.New("write a name or a glob")
	case (*g)[0] == '!':
		return errors.New("a glob cannot be negated; list what it should match")
	}
	return nil
}

func (l *login) check() error {
	*l = login(strings.TrimPrefix(string(*l), "@"))
	if *l == "" || strings.ContainsAny(string(*l), " ,*/") {
		return errors.New(`write one login, such as "renovate[bot]"`)
	}
	return nil
}

func (a *address) check() error {
	if u, err := url.Parse(string(*a)); err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" {
		return errors.New("write a URL that starts with https://")
	}
	return nil
}

// repositoryPattern is a repository's name without its owner, with * for any text.
type repositoryPattern string

var repositoryPatternForm = regexp.MustCompile(`^!?[\w.*-]+$`)

func (p *repositoryPattern) check() error {
	if !repositoryPatternForm.MatchString(string(*p)) {
		return errors.New(`write a repository's name without its owner, such as billing, "service-*" or "!sandbox"`)
	}
	return nil
}

var sourceForm = regexp.MustCompile(`^([\w.-]+/[\w.-]+)(?:/([^@]+))?@(\S+)$`)

func (s *source) check() error {
	if *s != "" && !sourceForm.MatchString(string(*s)) {
		return errors.New("write OWNER/REPO@REF or OWNER/REPO/path@REF")
	}
	return nil
}

// Split returns the parts of OWNER/REPO[/path]@REF.
func (s *source) Split() (repo, path, ref string) {
	if m := sourceForm.FindStringSubmatch(string(*s)); m != nil {
		return m[1], m[2], m[3]
	}
	return "", "", ""
}

func (z *timezone) check() error {
	if _, err := time.LoadLocation(string(*z)); err != nil || *z == "" || *z == "Local" {
		return errors.New("write an IANA time zone, such as UTC or Europe/Berlin")
	}
	return nil
}

func (c *clock) check() error {
	if *c == "24:00" {
		return nil
	}
	t, err := time.Parse("15:04", string(*c))
	if err != nil {
		return errors.New("write a time of day from 00:00 to 24:00")
	}
	*c = clock(t.Format("15:04"))
	return nil
}

func (d *date) check() error {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, strings.Replace(string(*d), " ", "T", 1)); err == nil {
			*d = date(t.Format(layout))
			return nil
		}
	}
	return errors.New("write a date as 2026-12-20 or 2026-12-20T18:00; its time zone is merge.timezone")
}

func (f *Freeze) check() error {
	if f.From[:min(len(f.From), len(f.To))] > f.To {
		return errors.New("it ends before it starts; swap from and to")
	}
	return nil
}

func (w *Window) check() error {
	if w.Days != nil && len(w.Days) == 0 {
		return errors.New("it has no days; name some, or leave days out for every day")
	}
	return nil
}

// Duration is a length of time such as 90s, 1h30m or 3d.
type Duration string

var (
	durationForm = regexp.MustCompile(`^(\d{1,4}[smhdw]){1,5}$`)
	durationPart = regexp.MustCompile(`(\d+)(.)`)
)

func (d *Duration) check() error {
	if *d == "0" {
		*d = "0s"
	}
	if !durationForm.MatchString(string(*d)) {
		return errors.New("write a number with a unit of s, m, h, d or w, such as 90s or 3d")
	}
	return nil
}

// Value returns the length of time.
func (d *Duration) Value() (total time.Duration) {
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
	for _, part := range durationPart.FindAllStringSubmatch(string(*d), -1) {
		n, _ := strconv.Atoi(part[1])
		total += time.Duration(n) * units[part[2]]
	}
	return total
}

// Template is text with placeholders such as {title}.
type Template string

var (
	placeholder  = regexp.MustCompile(`\{\w+\}`)
	placeholders = []string{"{title}", "{number}", "{body}", "{author}", "{release_note}", "{head_sha}", "{record}"}
)

func (t *Template) check() error {
	for _, name := range placeholder.FindAllString(string(*t), -1) {
		if !slices.Contains(placeholders, name) {
			return fmt.Errorf("%s is no placeholder; use %s", name, strings.Join(placeholders, ", "))
		}
	}
	return nil
}

// Fill replaces each placeholder once, so that a value's own braces stay text.
func (t *Template) Fill(values map[string]string) string {
	return strings.TrimSpace(placeholder.ReplaceAllStringFunc(string(*t), func(name string) string {
		return values[strings.Trim(name, "{}")]
	}))
}
