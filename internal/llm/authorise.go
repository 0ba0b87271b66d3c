package llm

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"nacre/internal/config"
)

const keyPlaceholder = "{{api_key}}"

// authorise adds the credentials and the user's headers. If one of those takes the key, no other does.
func (c *Client) authorise(request *http.Request) (string, error) {
	header := request.Header
	secret, err := c.credentials.sign(request.Context(), header)
	if err != nil {
		return "", err
	}
	c.sent.Store(&secret)
	placed := slices.ContainsFunc(c.settings.Headers, func(line string) bool { return strings.Contains(line, keyPlaceholder) })
	anthropic := c.settings.Backend == config.Anthropic
	switch {
	case placed && secret == "":
		return "", failure(Credentials, "a header takes %s, but no key is named; set llm.api_key_env or llm.api_key_command", keyPlaceholder)
	case placed || secret == "":
	case anthropic:
		header.Set("X-Api-Key", secret)
	default:
		header.Set("Authorization", "Bearer "+secret)
	}
	if anthropic {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	for _, line := range c.settings.Headers {
		name, value, _ := strings.Cut(line, ":")
		header.Set(name, strings.ReplaceAll(strings.TrimSpace(value), keyPlaceholder, secret))
	}
	return secret, nil
}

// secrets lists what a server may echo: the key, and any long word in the user's headers or the address's query.
func (c *Client) secrets() []string {
	const shortestToken = 16
	var secrets []string
	for _, line := range c.settings.Headers {
		_, value, _ := strings.Cut(line, ":")
		secrets = append(secrets, strings.Fields(value)...)
	}
	for pair := range strings.SplitSeq(c.base.RawQuery, "&") {
		_, value, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(value) // empty if it cannot be
		secrets = append(secrets, value, plain)
	}
	secrets = slices.DeleteFunc(secrets, func(word string) bool { return len(word) < shortestToken })
	if key := c.sent.Load(); key != nil && *key != "" {
		return slices.Insert(secrets, 0, *key)
	}
	return secrets
}
