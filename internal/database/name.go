package database

import (
	"net/url"
	"strings"
)

const sqlitePrefix = "sqlite:"

// IsName reports whether a store's name is that of a database: sqlite:PATH or postgres://….
func IsName(name string) bool {
	return strings.HasPrefix(name, sqlitePrefix) || isPostgres(name)
}

func isPostgres(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "postgres:") || strings.HasPrefix(name, "postgresql:")
}

// Redact returns a name that is safe to print. An address keeps its scheme, host
// and database, and loses its user and parameters, as either may hold a password.
func Redact(name string) string {
	scheme, _, isAddress := strings.Cut(name, "://")
	if !isAddress && !isPostgres(name) || strings.HasPrefix(name, sqlitePrefix) {
		return name
	}
	if !isAddress {
		return "postgres:…"
	}
	address, ok := parseAddress(name)
	if !ok {
		return scheme + "://…"
	}
	return scheme + "://" + address.Host + address.EscapedPath()
}

// parseAddress refuses an address in which an unescaped /, ? or # has cut the
// password in two, since its halves would be shown as the host and the database.
func parseAddress(name string) (*url.URL, bool) {
	address, err := url.Parse(name)
	if err != nil || address.Opaque != "" || strings.Contains(name, "#") || strings.Contains(address.EscapedPath(), "@") {
		return nil, false
	}
	isCut := address.User == nil && address.Path == "" && address.Host != "" && strings.Contains(address.RawQuery, "@")
	return address, !isCut
}
