package deps

import (
	"net/url"
	"strings"
)

// purlTypes holds the ecosystems that the package URL specification has a type for.
var purlTypes = map[string]string{
	"actions": "github", "cargo": "cargo", "cocoapods": "cocoapods", "composer": "composer", "docker": "docker", "go": "golang",
	"hex": "hex", "maven": "maven", "npm": "npm", "nuget": "nuget", "pre-commit": "github", "pub": "pub", "pypi": "pypi", "rubygems": "gem",
}

func packageURL(ecosystem, name, version string) string {
	kind, tail := purlTypes[ecosystem], ""
	switch kind {
	case "pypi":
		name = foldName(name)
	case "maven":
		name = strings.Replace(name, ":", "/", 1)
	case "composer", "hex":
		name = strings.ToLower(name)
	case "github":
		parts := strings.SplitN(strings.TrimPrefix(strings.TrimPrefix(name, "https://"), "github.com/"), "/", 3)
		if len(parts) < 2 || strings.Contains(parts[0], ".") {
			return ""
		}
		name = strings.ToLower(parts[0] + "/" + parts[1])
		if len(parts) == 3 {
			tail = "#" + parts[2]
		}
	case "docker":
		if host, rest, ok := strings.Cut(name, "/"); ok && strings.ContainsAny(host, ".:") {
			name, tail = rest, "?repository_url="+host
		}
	}
	if kind == "" || name == "" || kind == "maven" && !strings.Contains(name, "/") {
		return ""
	}
	purl := "pkg:" + kind
	for segment := range strings.SplitSeq(name, "/") {
		purl += "/" + url.QueryEscape(segment)
	}
	if version != "" {
		purl += "@" + url.QueryEscape(version)
	}
	return purl + tail
}
