package draft

import (
	"fmt"
	"slices"
	"strings"
)

type setting struct {
	section, key string
	value        any
	why          string
}

// Set gives a setting such as merge.auto a value, and a comment if why is not empty.
func (d *Draft) Set(name string, value any, why string) {
	section, key, _ := strings.Cut(name, ".")
	d.settings = slices.DeleteFunc(d.settings, func(s setting) bool { return s.section == section && s.key == key })
	d.settings = append(d.settings, setting{section, key, value, why})
}

// ForbidWaivers keeps writers from waiving the rules that are written so far, as they could not with the other tool.
func (d *Draft) ForbidWaivers(tool string) {
	if len(d.packages) > 0 {
		d.Set("waivers.never", []string{`"imported.*"`}, tool+" had no waivers. Without this, any writer can waive an imported rule.")
	}
}

func (d *Draft) settingsFile(origin string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Imported from %s. The rules are in regate/.\nversion: 1\n", printable(origin))
	slices.SortStableFunc(d.settings, func(x, y setting) int { return strings.Compare(x.section, y.section) })
	for i, s := range d.settings {
		if i == 0 || d.settings[i-1].section != s.section {
			fmt.Fprintf(&out, "\n%s:\n", s.section)
		}
		if s.why != "" {
			fmt.Fprintf(&out, "  # %s\n", s.why)
		}
		value := fmt.Sprint(s.value)
		if word, ok := s.value.(string); ok && (nonWord.MatchString(word) || word == "off" || strings.HasPrefix(s.key, "commit")) {
			value = fmt.Sprintf("%q", word)
		}
		fmt.Fprintf(&out, "  %s: %s\n", s.key, value)
	}
	return out.String()
}
