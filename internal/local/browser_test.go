package local

import (
	"strings"
	"testing"

	"github.com/browserflow/browserflow/internal/child"
)

func TestABrowserInheritsNoSecret(t *testing.T) {
	for _, name := range []string{"BROWSERFLOW_AUTH_TOKEN", "OTEL_EXPORTER_OTLP_HEADERS", "SHOP_PASSWORD"} {
		t.Setenv(name, "hunter2")
	}
	t.Setenv("SHOP_NAME", "teapots")
	b := &browser{process: &child.Process{}, privateEnv: []string{"SHOP_PASSWORD"}}
	if inherited := strings.Join(b.command("chrome").Env, "\n"); strings.Contains(inherited, "hunter2") || !strings.Contains(inherited, "teapots") {
		t.Error("the environment must lose its secrets, and only those")
	}
}
