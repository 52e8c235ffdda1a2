package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Prometheus starts a Prometheus that scrapes the host and port every second.
func Prometheus(t testing.TB, target string) *Server {
	t.Helper()
	program, addr, settings := Conda(t, "prometheus"), "127.0.0.1:"+freePort(t), filepath.Join(t.TempDir(), "prometheus.yaml")
	must(t, os.WriteFile(settings, fmt.Appendf(nil,
		"scrape_configs: [{job_name: browserflow, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", target), 0o600))
	server := &Server{URL: "http://" + addr, Addr: addr, ready: "ready to receive web requests"}
	server.command = func(tempDir string) *exec.Cmd {
		return exec.Command(program, "--config.file", settings, "--web.listen-address", addr, "--storage.tsdb.path", tempDir)
	}
	server.Start(t)
	t.Cleanup(server.Stop)
	return server
}

// Promtool returns the path of promtool: the one on PATH, or else the one in Debian's prometheus package, which is
// unpacked but not installed. conda-forge's package leaves it out.
func Promtool(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("promtool"); err == nil {
		return path
	}
	dir := filepath.Join(cacheDir(t), "promtool")
	must(t, os.MkdirAll(dir, 0o700))
	unpack := exec.Command("sh", "-ec", "apt-get download prometheus; dpkg-deb --fsys-tarfile ./*.deb | tar -x ./usr/bin/promtool; rm ./*.deb")
	unpack.Dir = dir
	installOnce(t, "promtool", dir, []byte("debian"), unpack)
	return filepath.Join(dir, "usr", "bin", "promtool")
}

// Jaeger starts a Jaeger, whose URL is that of its query API, and returns where it takes Zipkin spans. conda-forge's
// release is older than Jaeger's OTLP receiver.
func Jaeger(t testing.TB) (_ *Server, zipkinURL string) {
	t.Helper()
	program, query, zipkin := Conda(t, "jaeger-all-in-one"), "127.0.0.1:"+freePort(t), "127.0.0.1:"+freePort(t)
	arguments := []string{"--query.http-server.host-port", query, "--collector.zipkin.host-port", zipkin}
	for _, unused := range []string{ // each would listen on every address
		"admin.http.", "collector.grpc-server.", "collector.http-server.", "http-server.", "query.grpc-server.",
		"processor.jaeger-binary.server-", "processor.jaeger-compact.server-", "processor.zipkin-compact.server-",
	} {
		arguments = append(arguments, "--"+unused+"host-port", "127.0.0.1:"+freePort(t))
	}
	server := &Server{URL: "http://" + query, Addr: query, ready: `"status":"ready"`}
	server.command = func(string) *exec.Cmd { return exec.Command(program, arguments...) }
	server.Start(t)
	t.Cleanup(server.Stop)
	return server, "http://" + zipkin + "/api/v2/spans"
}
