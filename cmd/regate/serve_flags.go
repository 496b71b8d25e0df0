package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"
)

// serving is the flags of serve. They are the same in a build without the server.
type serving struct {
	*app
	listen, database, file, url string
	orgPolicies, shared         []string
	droppedPolicies             []string
	dryRun                      bool
	workers, sweepShare         int
	writeInterval, sweepEvery   time.Duration
}

func (a *app) serveCommand() *cobra.Command {
	c := &serving{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gate as a GitHub App, for a whole organisation",
		Long: `Serve takes the App's webhooks at POST /webhook, and gates each repository that has
regate's settings or that the organisation's policy names. It also answers /healthz,
/readyz and /metrics, and logs JSON unless --log-format says otherwise.

It needs REGATE_APP_ID, REGATE_APP_KEY (the PEM text) and REGATE_WEBHOOK_SECRET.
With REGATE_CLIENT_ID, REGATE_CLIENT_SECRET and --url it also serves pages, behind GitHub's sign-in.`,
		Example: "  regate serve --listen :8080 --org-policy acme/policy",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(checkVariables(cmd.Flags()), readConfigFile(c.file, cmd.Flags())); err != nil {
				return usageError{err}
			}
			if !cmd.Flags().Changed("log-format") {
				a.logFormat = "json"
			}
			return c.serve(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; :8080 is every interface")
	flags.StringVar(&c.database, "database", "sqlite:regate.db", "the `STORE` for jobs and records: sqlite:PATH or postgres://…")
	flags.StringVar(&c.url, "url", "", "the server's public `URL`, for the pages and the links to them")
	flags.StringVar(&c.file, "config-file", "", "a YAML `FILE` with these flags as its keys; flags and the environment win")
	flags.StringArrayVar(&c.orgPolicies, "org-policy", nil, "the policy beneath all of an owner's repositories, as `OWNER/REPO[/path][@REF]`; repeatable")
	flags.StringArrayVar(&c.droppedPolicies, "drop-org-policy", nil, "confirm that the `OWNER` is no longer to have the policy of the last start; repeatable")
	flags.StringArrayVar(&c.shared, "shared", nil, "a private `OWNER/REPO` that the others may extend or wait for; repeatable")
	flags.BoolVar(&c.dryRun, "dry-run", false, "record and log the decisions, and write nothing to GitHub")
	flags.IntVar(&c.workers, "workers", 16, "how many pull requests are judged at once")
	flags.DurationVar(&c.writeInterval, "write-interval", time.Second, "the gap between an installation's writes; GitHub asks for 1s")
	flags.DurationVar(&c.sweepEvery, "sweep-every", time.Hour, "the least time between a repository's routine sweeps")
	flags.IntVar(&c.sweepShare, "sweep-share", 5, "the `PERCENT` of the hourly rate limit that routine sweeps may use")
	return cmd
}
