package llm

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"time"
)

const connectTimeout = 10 * time.Second

var errRemote = errors.New("not a loopback address")

// newHTTPClient gives a client that, unless allowRemote, can reach only this machine.
func newHTTPClient(allowRemote bool) *http.Client {
	transport := &http.Transport{
		DialContext:            dialLoopback,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        30 * time.Second,
		MaxIdleConnsPerHost:    64,
		MaxResponseHeaderBytes: 1 << 20,
		WriteBufferSize:        1 << 10, // for a header; a gateway has one for each open chat
		ForceAttemptHTTP2:      true,
	}
	// Even a proxy on this machine would pass the request on, so the guard uses none.
	if allowRemote {
		transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{Transport: transport, CheckRedirect: stayOnServer}
}

// dialLoopback judges each address just before it connects to it, so what a
// name seems to say, or resolved to a moment ago, does not count.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectTimeout, Control: refuseRemote}
	// A DNS query would itself leave the machine, so other names come from the hosts file alone.
	if host, _, _ := net.SplitHostPort(address); !strings.EqualFold(host, "localhost") {
		dialer.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errRemote }}
	}
	connection, err := dialer.DialContext(ctx, network, address)
	if _, unresolved := errors.AsType[*net.DNSError](err); unresolved && ctx.Err() == nil {
		return nil, errRemote
	}
	return connection, err
}

func refuseRemote(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
		return errRemote
	}
	return nil
}

// stayOnServer follows no redirect to a server that the user did not name, nor one that drops the body.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > 3 {
		return http.ErrUseLastResponse
	}
	return nil
}
