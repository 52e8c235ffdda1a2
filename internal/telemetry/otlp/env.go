package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const defaultTimeout = 10 * time.Second

// environment is os.Getenv, or a test's stand-in.
type environment func(string) string

// setting reads one of the exporter's variables. The one for traces outranks the one for all signals.
func (getenv environment) setting(name string) string {
	return strings.TrimSpace(cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name)))
}

// FromEnv follows the standard OTEL_ variables. It returns nil if they ask for no traces.
func FromEnv(getenv func(string) string, userAgent string) (*Exporter, error) {
	env := environment(getenv)
	wanted := strings.ToLower(getenv("OTEL_TRACES_EXPORTER"))
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"), wanted == "none", wanted == "" && env.setting("ENDPOINT") == "":
		return nil, nil
	case wanted != "" && !strings.Contains(wanted, "otlp"):
		return nil, errors.New("OTEL_TRACES_EXPORTER must be otlp or none")
	}

	security, err := env.tlsConfig()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security}
	e := &Exporter{header: env.headers(userAgent), timeout: defaultTimeout, client: &http.Client{
		Transport: transport,
		// A redirect would lose the batch, and could carry the headers' keys to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if milliseconds, _ := strconv.Atoi(env.setting("TIMEOUT")); milliseconds > 0 {
		e.timeout = time.Duration(milliseconds) * time.Millisecond
	}
	compress := strings.EqualFold(env.setting("COMPRESSION"), "gzip")
	switch strings.ToLower(env.setting("PROTOCOL")) {
	case "", "http/protobuf":
		e.endpoint, e.encode = env.httpEndpoint(), httpBody(e.header, "application/x-protobuf", message.protobuf, compress)
	case "http/json":
		e.endpoint, e.encode = env.httpEndpoint(), httpBody(e.header, "application/json", message.json, compress)
	case "grpc":
		e.endpoint, e.encode, e.grpc = env.grpcEndpoint(), grpcBody(e.header, compress), true
		transport.Protocols = new(http.Protocols)
		transport.Protocols.SetHTTP2(true)
		transport.Protocols.SetUnencryptedHTTP2(true)
		if !strings.HasPrefix(e.endpoint, "https:") {
			transport.Proxy = nil // a proxy for plain HTTP speaks only HTTP/1
		}
	default:
		return nil, errors.New("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, http/json or grpc")
	}
	if parsed, err := url.Parse(e.endpoint); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must start with http:// or https://")
	}
	return e, nil
}

func (getenv environment) httpEndpoint() string {
	base := strings.TrimRight(cmp.Or(getenv.setting("ENDPOINT"), "http://localhost:4318"), "/")
	return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), base+"/v1/traces")
}

// grpcEndpoint also takes a bare host and port, as gRPC's own clients do.
func (getenv environment) grpcEndpoint() string {
	target := cmp.Or(getenv.setting("ENDPOINT"), "http://localhost:4317")
	switch {
	case strings.Contains(target, "://"):
	case strings.EqualFold(getenv.setting("INSECURE"), "true"):
		target = "http://" + target
	default:
		target = "https://" + target
	}
	return strings.TrimRight(target, "/") + grpcMethod
}

func (getenv environment) headers(userAgent string) http.Header {
	header := http.Header{"User-Agent": {userAgent}}
	for pair := range strings.SplitSeq(getenv.setting("HEADERS"), ",") {
		name, escaped, _ := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(escaped)); err == nil && value != "" {
			header.Set(strings.TrimSpace(name), value)
		}
	}
	return header
}

func (getenv environment) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if file := getenv.setting("CERTIFICATE"); file != "" {
		config.RootCAs = x509.NewCertPool()
		if pem, _ := os.ReadFile(file); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: no certificate can be read from %s", file)
		}
	}
	if file := getenv.setting("CLIENT_CERTIFICATE"); file != "" {
		certificate, err := tls.LoadX509KeyPair(file, getenv.setting("CLIENT_KEY"))
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
