// Package origin decides which web pages may open a connection.
package origin

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// Validate reports a pattern that [Check] could not use.
func Validate(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("origin pattern %q: %w", pattern, err)
		}
	}
	return nil
}

// Check accepts a request with no Origin, which no browser sends; one from a page on
// the host and port that it asks for; and one whose origin matches a pattern. A
// pattern with "://" is matched against scheme://host:port, and any other against
// host:port, where a scheme's default port is left out.
func Check(r *http.Request, patterns []string) error {
	header := r.Header.Get("Origin")
	if header == "" {
		return nil
	}
	if page, err := url.Parse(strings.ToLower(header)); err == nil && page.Host != "" {
		if page.Host == strings.ToLower(r.Host) {
			return nil
		}
		for _, pattern := range patterns {
			if matches(strings.ToLower(pattern), page) {
				return nil
			}
		}
	}
	return fmt.Errorf("origin %.100q is not allowed", header)
}

func matches(pattern string, page *url.URL) bool {
	name := page.Host
	if strings.Contains(pattern, "://") {
		name = page.Scheme + "://" + name
	}
	matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matched || pattern == name       // the brackets of an IPv6 address are no class
}
