package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"nacre/internal/config"
	"nacre/internal/gateway"
	"nacre/internal/gateway/team"
	"nacre/internal/llm"
	"nacre/internal/scrub"
)

const tokenVariable = "ATUIN_PROXY_TOKEN"

type serveOptions struct {
	host, port, logLevel string
	certificate, key     string
	limits               gateway.Limits
}

func (a *app) gatewayServeCommand() *cobra.Command {
	o := serveOptions{limits: gateway.DefaultLimits()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: "Run the gateway, on the models under [llm] in the settings.\n\n" +
			"Atuin AI Proxy's variables work too: BACKEND, MODEL, OPENAI_BASE_URL, OPENAI_API_KEY and the rest.\n" +
			"Clients must send " + tokenVariable + " if it is set, or one of the keys. With neither, only this machine is served.",
		Example: "  MODEL=qwen3 nacre gateway serve    # Ollama\n" +
			"  BACKEND=openai MODEL=gpt-5 OPENAI_API_KEY=... nacre gateway serve",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveGateway(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.host, "host", "", "Listen on this `ADDRESS`. Default HOST, or 127.0.0.1.")
	flags.StringVar(&o.port, "port", "", "Listen on this `PORT`, or with 0 on a free one. Default PORT, or 8000.")
	flags.StringVar(&o.logLevel, "log-level", "", "ERROR, WARNING, INFO, DEBUG or TRACE. Default LOG_LEVEL, or INFO.")
	flags.StringVar(&o.certificate, "tls-cert", "", "Serve HTTPS with the certificate chain in this PEM `FILE`.")
	flags.StringVar(&o.key, "tls-key", "", "The certificate's private key, in a PEM `FILE`.")
	flags.IntVar(&o.limits.Chats, "max-chats", o.limits.Chats, "The most chats that may be open at once.")
	flags.DurationVar(&o.limits.Chat, "max-chat-time", o.limits.Chat, "The longest that one reply may take.")
	flags.DurationVar(&o.limits.Drain, "drain-time", o.limits.Drain, "How long open chats may go on after SIGTERM.")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (a *app) serveGateway(ctx context.Context, o serveOptions) error {
	host := strings.Trim(cmp.Or(o.host, gateway.Variable("HOST"), "127.0.0.1"), "[]")
	port := cmp.Or(o.port, gateway.Variable("PORT"), "8000")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return usagef("--port and PORT take a number from 0 to 65535")
	}
	if o.limits.Chats < 1 || o.limits.Chat <= 0 || o.limits.Drain < 0 {
		return usagef("--max-chats and --max-chat-time must be above 0, and --drain-time cannot be negative")
	}
	cfg, err := config.Load(a.dirs)
	if err != nil {
		return err
	}
	server, err := newGateway(cfg, o)
	if err != nil {
		return err
	}
	defer server.Models.Close()
	state, err := team.OpenState(a.dirs.GatewayFile(), cfg.Gateway.DatabaseURL)
	if err != nil {
		return err
	}
	defer state.Close()
	server.Log.Info("keys and usage are in " + state.String())
	members := team.New(state, gateway.Variable(tokenVariable))
	server.Accounts, server.Routes = members, map[string]http.Handler{"GET /metrics": members.Metrics(server.OpenChats)}

	// A second signal ends the program at once.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	listener, err := server.Listen(net.JoinHostPort(host, port))
	if errors.Is(err, gateway.ErrExposed) {
		return fmt.Errorf("will not listen on %s: %w; set %s, use --host 127.0.0.1, or run: nacre gateway keys add USER", host, err, tokenVariable)
	} else if err != nil {
		return fmt.Errorf("%w; choose another --host or --port", err)
	}
	announceGateway(server, host, listener.Addr().(*net.TCPAddr))
	defer gateway.TuneCollector()()
	return server.Serve(ctx, listener)
}

func newGateway(cfg config.Config, o serveOptions) (*gateway.Server, error) {
	server := &gateway.Server{
		Limits: o.limits,
		Log:    gateway.NewLog(os.Stderr, cmp.Or(o.logLevel, gateway.Variable("LOG_LEVEL"))),
	}
	settings, err := gateway.ModelSettings(cfg)
	if err != nil {
		return nil, err
	}
	if server.PayloadBytes, err = gateway.Number("TRACE_PAYLOAD_BYTES", 4096); err != nil {
		return nil, err
	}
	if server.Scrubber, err = scrub.New(scrub.Rules(cfg.Scrub)); err != nil {
		return nil, err
	}
	if o.certificate != "" {
		pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	server.Models, err = llm.Open(settings)
	return server, err
}

// announceGateway logs what is served, and prints the commands that point Atuin at it.
func announceGateway(server *gateway.Server, host string, address *net.TCPAddr) {
	for _, warning := range server.Models.Warnings() {
		server.Log.Warn(warning)
	}
	for _, model := range server.Models.List() {
		server.Log.Info("serving " + model.Alias + " from " + model.Server.String())
	}
	if len(server.Models.List()) == 0 {
		server.Log.Warn("no model is named, so each client must name one; set MODEL or llm.model")
	}
	scheme := "http"
	if server.TLS != nil {
		scheme = "https"
	} else if !address.IP.IsLoopback() {
		server.Log.Warn("tokens and prompts cross the network in the clear; use --tls-cert and --tls-key, or a proxy that has TLS")
	}
	// Atuin before 18.17.1 sends its Hub token to any endpoint, unless it is given another.
	token := "YOUR_TOKEN"
	if server.Accounts.Open() {
		token = "none"
		if host != "localhost" {
			host = address.IP.String() // it answers to no other name
		}
	} else if gateway.Variable(tokenVariable) != "" {
		token = `"$` + tokenVariable + `"`
	}
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	endpoint := scheme + "://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
	server.Log.Info("listening on " + address.String())
	if strings.Contains(endpoint, "[") {
		endpoint = "'" + endpoint + "'"
	}
	fmt.Printf("# To use this gateway, run:\natuin config set ai.enabled true\natuin config set ai.endpoint %s\natuin config set ai.api_token %s\n", endpoint, token)
}
