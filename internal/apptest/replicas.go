package apptest

import (
	"crypto/rand"
	"net"
	"slices"
	"strconv"
	"testing"
)

// Cluster is what replicas share.
type Cluster struct {
	Token, DataDir string
	flags          []string
}

// NewCluster describes replicas on a Grid and a Redis. It starts none.
func NewCluster(t testing.TB, gridURL, redisURL string, flags ...string) *Cluster {
	c := &Cluster{Token: rand.Text(), DataDir: t.TempDir()}
	c.flags = append([]string{"--auth-token", c.Token, "--data-dir", c.DataDir, "--grid-url", gridURL, "--redis-url", redisURL}, flags...)
	return c
}

// Flags are those of one more replica, on a free port, followed by the given ones.
func (c *Cluster) Flags(t testing.TB, flags ...string) []string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	return slices.Concat(c.flags, []string{"--port", port, "--advertise-url", "http://127.0.0.1:" + port}, flags)
}

// Replica starts one more replica.
func (c *Cluster) Replica(t testing.TB, flags ...string) *Server {
	t.Helper()
	return Serve(t, c.Flags(t, flags...)...)
}
