//go:build !noserver

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/server"
	"github.com/regate-dev/regate/internal/server/signin"
)

func (c *serving) serve(ctx context.Context) (err error) {
	options, err := c.options()
	if err != nil {
		return usageError{err}
	}
	if options.AppID, options.AppKey, options.WebhookSecret, err = appSecrets(); err != nil {
		return err
	}
	if options.Records, err = audit.FromEnvironment(os.Getenv); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	}
	defer listener.Close()
	if options.DB, err = database.Open(ctx, c.database); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, options.DB.Close()) }()
	s, err := server.New(options)
	if err != nil {
		return err
	}
	return s.Serve(ctx, listener)
}

// options checks the flags.
func (c *serving) options() (server.Options, error) {
	o := server.Options{
		GitHub: github.Options{APIURL: os.Getenv("GITHUB_API_URL"), GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL")}, Log: c.log(),
		SignIn: signin.Options{
			URL: c.url, WebURL: os.Getenv("GITHUB_SERVER_URL"),
			ClientID: strings.TrimSpace(os.Getenv("REGATE_CLIENT_ID")), ClientSecret: strings.TrimSpace(os.Getenv("REGATE_CLIENT_SECRET")),
		},
		DroppedPolicies: c.droppedPolicies, DryRun: c.dryRun, Workers: c.workers, WriteInterval: c.writeInterval, SweepEvery: c.sweepEvery, SweepShare: c.sweepShare,
	}
	switch {
	case !database.IsName(c.database):
		return o, errors.New("--database is sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE")
	case c.url != "" && !strings.HasPrefix(c.url, "https://") && !strings.HasPrefix(c.url, "http://"):
		return o, errors.New("--url is the server's public address, as in https://regate.example.com")
	case c.workers < 1 || c.workers > 100:
		return o, errors.New("--workers is from 1 to 100, the most requests that GitHub takes at once")
	case c.sweepShare < 1 || c.sweepShare > 50:
		return o, errors.New("--sweep-share is a percentage from 1 to 50")
	case c.sweepEvery < time.Minute:
		return o, errors.New("--sweep-every is at least 1m")
	case c.writeInterval < 0:
		return o, errors.New("--write-interval is 0s or more")
	}
	var err error
	o.OrgPolicies, o.Shared, err = c.sharedPolicies()
	return o, err
}
