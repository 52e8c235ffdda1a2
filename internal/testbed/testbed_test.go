package testbed_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/browserflow/browserflow/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestSharedBrowserIsStartedOnce(t *testing.T) {
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		first, conn := testbed.Shared(t, kind)
		second, _ := testbed.Shared(t, kind)
		if first != second || first.Info().Kind != kind {
			t.Errorf("got %+v and %+v", first.Info(), second.Info())
		}
		if err := conn.Do(t.Context(), "browsingContext.getTree", nil); err != nil {
			t.Error(err)
		}
	})
}

func TestRedisKeepsItsDataAcrossARestart(t *testing.T) {
	server := testbed.Redis(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer client.Close()
	if err := client.Set(t.Context(), "key", "kept", 0).Err(); err != nil {
		t.Fatal(err)
	}
	server.Restart(t)
	if got, err := client.Get(t.Context(), "key").Result(); got != "kept" {
		t.Errorf("got %q, %v", got, err)
	}
}
