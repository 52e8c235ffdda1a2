package sitedata

import (
	"context"
	"errors"
	"syscall"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/workspace"
)

type fullDisk struct{}

func (fullDisk) Flush(context.Context, string) error  { return syscall.ENOSPC }
func (fullDisk) Remask(context.Context, string) error { return nil }

func TestHistoryIsListedButNotClearedOnAFullDisk(t *testing.T) {
	store, call := workspace.NewMemory(workspace.Options{}), &caps.Call{Workspace: "a"}
	if _, err := store.Create(t.Context(), workspace.Record{Name: "a", History: []api.Visit{{Origin: "https://shop.test"}}}); err != nil {
		t.Fatal(err)
	}
	service := New(store, fullDisk{})
	if _, err := service.ClearHistory(t.Context(), call, api.ClearHistoryArgs{}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("clearing gave %v", err)
	}
	if history, err := service.ListHistory(t.Context(), call, api.ListHistoryArgs{}); err != nil || len(history.Entries) != 1 {
		t.Errorf("listed %+v, %v", history, err)
	}
}
