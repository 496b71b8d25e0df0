//go:build !noserver

package main

import (
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/githubtest"
)

// organization is acme's repositories, and the one outside that it waits for.
type organization struct {
	policy, storefront, payments, platform, handbook, reports, mobile *githubtest.Repo
	upstream                                                          *githubtest.Repo
	// minors has the minor version that each package of each repository is at.
	minors map[string]int
}

func (o *organization) all() []*githubtest.Repo {
	return []*githubtest.Repo{o.policy, o.storefront, o.payments, o.platform, o.handbook, o.reports, o.mobile}
}

const sharedSettings = `checks:
  settle: 0s
reports:
  artifacts: [lint-*]
locked: [acme.migrations]
`

const migrationsRule = `# METADATA
# title: Migrations have a way back
# description: Holds a database migration that comes without its down migration.
# custom:
#   remedy: Add the matching .down.sql file.
package regate.rules.acme.migrations

hold contains {"message": sprintf("%s has no down migration", [file.path]), "file": file.path} if {
	some file in input.files
	endswith(file.path, ".up.sql")
	not replace(file.path, ".up.sql", ".down.sql") in {other.path | some other in input.files}
}
`

const sizeRule = `# METADATA
# title: Changes stay small
# custom:
#   remedy: Split it up.
package regate.rules.shop.size

hold contains sprintf("it adds %d lines", [input.pr.additions]) if {
	input.pr.additions > 400
}
`

const (
	settingsFile = ".github/regate.yml"
	extends      = "extends: acme/policy@main\n"
)

var packages = []string{"tabular", "clockwork", "httpkit", "slugline", "imagery", "chartkit"}

// requirements keeps the packages' lines apart, so that updates do not conflict.
func requirements(version func(name string) string) string {
	var lines []string
	for _, name := range packages {
		lines = append(lines, fmt.Sprintf("%s==%s\n", name, version(name)))
	}
	return strings.Join(lines, "\n#\n#\n#\n\n")
}

func (d *demo) createRepositories() {
	d.minors = map[string]int{}
	d.github.Team("acme/security", "admin", "reviewer")
	d.github.Team("acme/web", "writer", "reviewer")
	repo := func(name, settings string, files githubtest.Files) *githubtest.Repo {
		files[settingsFile], files["requirements.txt"] = settings, requirements(func(string) string { return "2.0.0" })
		r := d.github.Repo(name, files)
		r.SetRole("admin", "admin")
		r.SetRole("writer", "write")
		r.SetRole("teammate", "write")
		return r
	}
	d.policy = repo("acme/policy", sharedSettings, githubtest.Files{".github/regate/migrations.rego": migrationsRule})
	d.storefront = repo("acme/storefront", extends+"merge:\n  auto: approved\n", githubtest.Files{
		".github/regate/size.rego": sizeRule, ".github/CODEOWNERS": "/web/ @acme/web\n",
	})
	d.payments = repo("acme/payments", extends+"merge:\n  auto: approved\nreviews:\n  rules:\n    - {paths: [/ledger], from: [acme/security]}\n", githubtest.Files{})
	d.payments.SetRole("writer", "")
	d.platform = repo("acme/platform", extends+"reviews:\n  rules:\n    - {paths: [/clusters], from: [acme/security]}\n", githubtest.Files{})
	d.handbook = repo("acme/handbook", extends, githubtest.Files{})
	d.reports = repo("acme/reports", extends, githubtest.Files{})
	d.mobile = repo("acme/mobile", extends, githubtest.Files{
		".github/workflows/regate.yml": "on: pull_request_target\njobs:\n  gate:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: acme/regate@v1\n",
	})
	d.upstream = d.github.Repo("example/chart-plugin", nil)
}

// makePrivate comes after the history, whose token has no installation and sees only what is public.
func (d *demo) makePrivate() {
	for _, r := range d.all() {
		r.Configure(func(s *githubtest.Settings) { s.Hidden = r != d.handbook })
	}
}

// change opens a person's pull request that adds one file.
func change(r *githubtest.Repo, author, title, path string, lines int) *githubtest.Pull {
	return r.Open(githubtest.PR{Author: author, Title: title, Message: title, Files: githubtest.Files{path: strings.Repeat("# "+title+"\n", lines)}})
}

// update opens Dependabot's pull request for a package's next minor or major version.
func (d *demo) update(r *githubtest.Repo, name, step string) *githubtest.Pull {
	key := r.Name().String() + " " + name
	from, to := fmt.Sprintf("2.%d.0", d.minors[key]), "3.0.0"
	if step == "minor" {
		d.minors[key]++
		to = fmt.Sprintf("2.%d.0", d.minors[key])
	}
	title := fmt.Sprintf("Bump %s from %s to %s", name, from, to)
	body := fmt.Sprintf("Bumps [%s](https://github.com/example/%[1]s) from %s to %s.", name, from, to)
	trailer := fmt.Sprintf("---\nupdated-dependencies:\n- dependency-name: %s\n  dependency-type: direct:production\n  update-type: version-update:semver-%s\n...\n", name, step)
	return r.Open(githubtest.PR{
		Author: "dependabot[bot]", Title: title, Body: body, Message: title + "\n\n" + body + "\n\n" + trailer, Branch: "dependabot/pip/" + name + "-" + to,
		Files: githubtest.Files{"requirements.txt": strings.Replace(r.Files("main")["requirements.txt"], name+"=="+from, name+"=="+to, 1)},
	})
}

func setChecks(p *githubtest.Pull, state string) {
	p.Check("build", "success")
	p.Check("test", state)
}
