package workspace

import (
	"context"
	"sync"
)

// NewMemory makes a store that lasts as long as the process.
func NewMemory(options Options) Store {
	return newShelved(memoryShelf{recordPart: {}, siteDataPart: {}}, options)
}

// memoryShelf locks each part apart, since a record's swap may remove its site data.
type memoryShelf map[part]*struct {
	swapping  sync.Mutex
	documents sync.Map // workspace → []byte
}

func (memoryShelf) name() string               { return "memory" }
func (memoryShelf) where(string, part) string  { return "in the server's memory" }
func (memoryShelf) ping(context.Context) error { return nil }
func (memoryShelf) close() error               { return nil }

func (m memoryShelf) read(_ context.Context, workspace string, part part) ([]byte, error) {
	found, _ := m[part].documents.Load(workspace)
	stored, _ := found.([]byte)
	return stored, nil
}

func (m memoryShelf) swap(ctx context.Context, workspace string, part part, change func([]byte) ([]byte, error)) error {
	m[part].swapping.Lock()
	defer m[part].swapping.Unlock()
	old, _ := m.read(ctx, workspace, part)
	changed, err := change(old)
	switch {
	case err != nil:
	case changed == nil:
		m[part].documents.Delete(workspace)
	default:
		m[part].documents.Store(workspace, changed)
	}
	return err
}

func (m memoryShelf) records(_ context.Context, visit func(string, []byte, error)) error {
	for workspace, stored := range m[recordPart].documents.Range {
		visit(workspace.(string), stored.([]byte), nil)
	}
	return nil
}
