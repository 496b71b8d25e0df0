package versions

import (
	"slices"
	"strings"
	"testing"
)

// word writes a step as the tables do, with ! for breaking.
func word(s Step) string {
	if s.Breaking {
		return s.Type + "!"
	}
	return s.Type
}

// steps holds the ecosystem, from, to and the step.
var steps = [][4]string{
	{"npm", "1.2.3", "1.2.4", "patch"},
	{"npm", "1.9.0", "1.10.0", "minor"},
	{"npm", "1.9.0", "2.0.0", "major!"},
	{"npm", "0.4.2", "0.4.3", "patch"},
	{"npm", "0.4.2", "0.5.0", "minor!"},
	{"npm", "0.0.3", "0.0.4", "patch!"},
	{"npm", "1.3.0", "1.2.9", "downgrade"},
	{"npm", "1.3.0", "1.4.0-beta.1", "minor!"},
	{"npm", "2.0.0-rc.9", "2.0.0-rc.10", "patch!"},
	{"npm", "2.0.0", "2.0.0-rc.1", "downgrade!"},
	{"npm", "1.0.0", "latest", "unknown"},
	{"npm", "", "1.0.0", "unknown"},
	{"npm", "^1.2.0", "^1.3.0", "minor"},
	{"npm", "~1.2.0", "^1.2.1", "minor"},
	{"npm", "1.2.0", ">=1.2.1", "major!"},
	{"npm", "^1.2.0", "^1.2.0 || ^2.0.0", "major!"},
	{"npm", "^1.2.0", "1.4.0", "pin"},
	{"npm", "^1.2.0", "2.0.0", "major!"},
	{"npm", "16.x", "18.x", "major!"},
	{"npm", "1.0.0 - 1.4.0", "1.0.0 - 1.5.0", "minor"},
	{"go", "v0.0.0-20230313181309-38a27ef9d749", "v0.0.0-20230505201702-9f6742963106", "digest"},
	{"go", "v0.0.0-20230505201702-9f6742963106", "v0.0.0-20230313181309-38a27ef9d749", "downgrade!"},
	{"go", "v27.1.0+incompatible", "v27.1.1+incompatible", "patch"},
	{"pypi", "==1.2", "==1.2.post1", "patch"},
	{"pypi", "1.2.post1", "1.2", "downgrade"},
	{"pypi", "1.2", "1.3b1", "minor!"},
	{"pypi", "1.2", "1.3-other", "unknown"},
	{"pypi", "2.0", "1!2.1", "unknown"},
	{"pypi", "<0.6,>=0.4", ">=0.4,<0.7", "minor!"},
	{"pypi", ">=1,<2", ">=1,<3", "major!"},
	{"pypi", "~=2.10.3", ">=2.10.3,<2.12.0", "minor"},
	{"maven", "5.2.9.RELEASE", "5.3.0", "minor"},
	{"maven", "31.0-jre", "31.1-jre", "minor"},
	{"maven", "31.0-jre", "31.1-android", "minor!"},
	{"maven", "3.0.0-M1", "3.0.0-M2", "patch!"},
	{"maven", "9.4.44.v20210927", "9.4.45.v20220203", "patch"},
	{"nuget", "9.11.0.1", "9.11.0.2", "patch"},
	{"nuget", "[1.0,2.0)", "[1.0,3.0)", "major!"},
	{"rubygems", "~> 5.1", "~> 5.2", "minor"},
	{"rubygems", "7.1.0", "7.2.0.pre", "minor!"},
	{"docker", "3.14.6-alpine3.23", "3.14.7-alpine3.23", "patch"},
	{"docker", "3.9.2-buster", "3.9.7-bullseye", "unknown"},
	{"docker", "2.5.1-python3.12-bookworm", "2.5.2-python3.13-bookworm", "major!"},
	{"docker", "6.4.1-php8.2.1-alpine3.19", "6.4.2-php8.2.2-alpine3.20", "patch"},
	{"docker", "3.9.7-eclipse-temurin-17", "3.9.8-eclipse-temurin-21", "major!"},
	{"docker", "7.2.4-debian-11-r9", "7.2.5-debian-12-r0", "major!"},
	{"docker", "7.2.4-debian-12-r9", "7.2.5-debian-12-r0", "patch"},
	{"docker", "2.15.2-pg16", "2.15.3-pg15", "downgrade"},
	{"docker", "16-3.4", "16-4.0", "major!"},
	{"docker", "pg14-v0.2.0", "pg14-v0.3.0", "minor!"},
	{"docker", "4.0.8-ls248", "4.0.9-ls250", "patch"},
	{"docker", "9.4-1123.1719560047", "9.4-1181.1724035907", "patch"},
	{"maven", "12.6.2.jre8", "12.6.3.jre11", "major!"},
	{"maven", "3.8.6.Final", "3.8.6.SP1", "patch"},
	{"maven", "1337.v60b_d7b_c", "1337.1339.v1a_2b", "minor"},
	{"npm", "^1.0.0 || ^2.0.0", "^1.0.0 || ^2.1.0", "minor"},
	{"docker", "1.2-r2", "1.2-r10", "patch"},
	{"docker", "2026.7.1", "2026.8.0", "minor"},
	{"docker", "2025.12.1", "2026.1.0", "major!"},
	{"docker", "jdk-21.0.1", "jre-21.0.2", "unknown"},
	{"docker", "1.8.1-dev", "1.8.1", "patch!"},
	{"docker", "2.0-beta1", "2.0-alpha2", "downgrade!"},
	{"docker", "38a27ef", "9f67429", "digest"},
	{"actions", "v3", "v4", "major!"},
	{"actions", "v3", "1a2b3c4", "unknown"},
}

func TestClassify(t *testing.T) {
	for _, c := range steps {
		if got := word(Classify(c[0], c[1], c[2])); got != c[3] {
			t.Errorf("%s %s → %s: got %s, want %s", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestJudgeTakesTheRiskier(t *testing.T) {
	for _, c := range [][4]string{
		{Patch, "1.9.0", "2.0.0", "major!"},
		{Major, "1.2.3", "1.2.4", "major!"},
		{Minor, "^0.4.0", "^0.4.1", "minor!"},
		{Patch, "one", "two", "unknown"},
		{Patch, "^1.2.0", "1.4.0", "minor"},
		{Pin, "", "1a2b3c4", "pin"},
		{Pin, "^1.2.0", "2.0.0", "major!"},
		{Digest, "1234567", "7654321", "digest"},
		{Digest, "1.0.0", "2.0.0", "major!"},
		{Patch, "0.0.0-20230313181309-38a27ef9d749", "0.0.0-20230505201702-9f6742963106", "patch!"},
	} {
		if got := word(Judge(c[0], "npm", c[1], c[2])); got != c[3] {
			t.Errorf("%s, %s → %s: got %s, want %s", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestExact(t *testing.T) {
	for _, c := range [][3]string{
		{"pypi", "==1.2", "1.2"}, {"npm", "^1.2.3", "1.2.3"}, {"go", "1.2.3", "v1.2.3"},
		{"npm", "^1.2", ""}, {"pypi", ">=1.2.3,<2", ""}, {"npm", "1.x", ""}, {"git", "1a2b3c4", ""},
	} {
		if got := Exact(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, c := range steps {
		f.Add(c[0], c[1], c[2])
	}
	f.Fuzz(func(t *testing.T, ecosystem, from, to string) {
		step := Classify(ecosystem, from, to)
		if !slices.Contains(byRisk, step.Type) || step.Type == Major && !step.Breaking {
			t.Errorf("got %+v", step)
		}
		if said := Judge(Major, ecosystem, from, to); !said.Breaking && said.Type != Downgrade {
			t.Errorf("the bot's major became %+v", said)
		}
		if exact := Exact(ecosystem, to); !strings.Contains(to, strings.TrimPrefix(exact, "v")) {
			t.Errorf("%q is not in %q", exact, to)
		}
	})
}
