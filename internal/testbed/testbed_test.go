package testbed_test

import (
	"testing"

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
