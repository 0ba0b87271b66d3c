package llm

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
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
	switch {
	case placed && secret == "":
		return "", failure(Credentials, "a header takes %s, but no key is named; set llm.api_key_env or llm.api_key_command", keyPlaceholder)
	case placed || secret == "":
	case c.backend.keyHeader != "":
		header.Set(c.backend.keyHeader, secret)
	default:
		header.Set("Authorization", "Bearer "+secret)
	}
	for _, line := range c.settings.Headers {
		name, value, _ := strings.Cut(line, ":")
		header.Set(name, strings.ReplaceAll(strings.TrimSpace(value), keyPlaceholder, secret))
	}
	return secret, nil
}

// secrets lists what a server may echo, the longest first: the key, and any long word of the user's headers or of the address after its host.
func (c *Client) secrets() (secrets []string) {
	const shortestToken = 16
	words := slices.Concat(strings.Split(c.base.EscapedPath(), "/"), strings.Split(c.base.RawQuery, "&"))
	for _, line := range c.settings.Headers {
		_, value, _ := strings.Cut(line, ":")
		words = append(words, strings.Fields(value)...)
	}
	for _, word := range words {
		_, value, _ := strings.Cut(word, "=")
		for _, part := range append(strings.FieldsFunc(word, func(char rune) bool { return strings.ContainsRune(`=;,"`, char) }), value, word) {
			inPath, _ := url.PathUnescape(part) // empty if it cannot be
			inQuery, _ := url.QueryUnescape(part)
			secrets = append(secrets, part, inPath, inQuery)
		}
	}
	secrets = slices.DeleteFunc(secrets, func(word string) bool { return len(word) < shortestToken })
	if key := c.sent.Load(); key != nil && *key != "" {
		secrets = append(secrets, *key)
	}
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(secrets)
}
