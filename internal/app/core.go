package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/auth"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/call"
	"github.com/browserflow/browserflow/internal/capture"
	"github.com/browserflow/browserflow/internal/config"
	"github.com/browserflow/browserflow/internal/files"
	"github.com/browserflow/browserflow/internal/flow"
	"github.com/browserflow/browserflow/internal/guide"
	"github.com/browserflow/browserflow/internal/mcpserver"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/session"
	"github.com/browserflow/browserflow/internal/sitedata"
	"github.com/browserflow/browserflow/internal/telemetry"
	"github.com/browserflow/browserflow/internal/workspace"
	"github.com/browserflow/browserflow/ui"
)
