package gateway

import (
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// refuseWebPages turns away what a page in the user's browser can send to their own machine.
//
// Browsers mark such requests. Where there is no token to stop those that don't,
// it also refuses a page's own host name, pointed at loopback, and a form's content types.
func refuseWebPages(request *http.Request, accounts Accounts) error {
	refuse := func(why string) error {
		return &Failure{Status: http.StatusForbidden, Code: "forbidden", Message: "requests that a web page could send are refused: " + why}
	}
	if site := request.Header.Get("Sec-Fetch-Site"); request.Header["Origin"] != nil || site != "" && site != "none" {
		return refuse("this one has an Origin or Sec-Fetch-Site header")
	}
	if host := (&url.URL{Host: request.Host}).Hostname(); !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() && accounts.Open() {
		return refuse("call the gateway localhost or 127.0.0.1, or set ATUIN_PROXY_TOKEN")
	}
	kind, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	if slices.Contains([]string{"text/plain", "application/x-www-form-urlencoded", "multipart/form-data"}, kind) && accounts.Open() {
		return refuse("send Content-Type: application/json")
	}
	return nil
}
