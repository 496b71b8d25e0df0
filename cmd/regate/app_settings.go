package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
)

// This file reads what serve and doctor --app are both told.

// sharedPolicies reads --org-policy and --shared.
func (c *serving) sharedPolicies() (orgs []policy.Organization, shared []pull.Repo, err error) {
	for _, name := range c.orgPolicies {
		org, err := policy.ParseOrganization(name)
		if err != nil {
			return nil, nil, fmt.Errorf("--org-policy: %w", err)
		}
		if slices.ContainsFunc(orgs, func(other policy.Organization) bool { return strings.EqualFold(other.Repo.Owner, org.Repo.Owner) }) {
			return nil, nil, fmt.Errorf("--org-policy: %s has two organisation policies; keep one, and let it extend the other", org.Repo.Owner)
		}
		orgs = append(orgs, org)
	}
	for _, name := range c.shared {
		repo, err := pull.ParseRepo(name)
		if err != nil {
			return nil, nil, fmt.Errorf("--shared: %w; for several, repeat the flag, or give REGATE_SHARED one a line", err)
		}
		shared = append(shared, repo)
	}
	return orgs, shared, nil
}

func appSecrets() (id int64, key, secret string, err error) {
	var missing []string
	get := func(name string) string {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			missing = append(missing, name)
		}
		return value
	}
	number, key, secret := get("REGATE_APP_ID"), get("REGATE_APP_KEY"), get("REGATE_WEBHOOK_SECRET")
	if len(missing) > 0 {
		return 0, "", "", fmt.Errorf("set %s to the App's; `regate app create` makes an App and saves its secrets", strings.Join(missing, " and "))
	}
	if id, err = strconv.ParseInt(number, 10, 64); err != nil || id <= 0 {
		return 0, "", "", errors.New("REGATE_APP_ID is not a number: it is the App ID on the App's settings page, and not the client ID")
	}
	return id, key, secret, nil
}
