package cluster

import (
	"context"
	_ "embed"
	"encoding/json/v2"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

const (
	// formatVersion covers what replicas keep in Redis and say to each other.
	formatVersion = 1
	redisWait     = 2 * time.Second
)

// member is one term of one replica, as the others see it.
type member struct {
	Version int    `json:"version"`
	Term    string `json:"term"`
	Process string `json:"process"`
	Host    string `json:"host"`
	URL     string `json:"url"`
	// Proof shows which token the replica has, without giving it away.
	Proof string `json:"proof"`
	// deadline is when its term runs out, by Redis's clock. It moves with each renewal.
	deadline string
}

//go:embed registry.lua
var registrySource string

// registry is the terms and leases in Redis. Every change is one step of registry.lua.
type registry struct {
	client *redis.Client
	script *redis.Script
	prefix string
}

func newRegistry(url, prefix string) (*registry, error) {
	client, err := workspace.RedisClient(url)
	return &registry{client: client, script: redis.NewScript(registrySource), prefix: prefix}, err
}

func (g *registry) close() { _ = g.client.Close() }

func (g *registry) run(ctx context.Context, step string, values ...any) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, redisWait)
	defer cancel()
	keys := []string{g.prefix + "replicas", g.prefix + "deadlines", g.prefix + "leases"}
	reply, err := g.script.Run(ctx, g.client, keys, append([]any{step}, values...)...).StringSlice()
	if err != nil {
		return nil, fault.New(fault.BackendUnavailable, "Redis, through which replicas agree, did not answer or refused. Try again, or check redis.url.").Because(err)
	}
	return reply, nil
}

// membersOf reads a reply's members. One that cannot be read has version 0.
func membersOf(reply []string, err error) ([]member, error) {
	var members []member
	for fields := range slices.Chunk(reply, 3) {
		var m member
		_ = json.Unmarshal([]byte(fields[1]), &m)
		m.Term, m.deadline = fields[0], fields[2]
		members = append(members, m)
	}
	return members, err
}

// register begins a term, and returns the members.
func (g *registry) register(ctx context.Context, m member) ([]member, error) {
	description, _ := json.Marshal(m) // It holds only plain values.
	return membersOf(g.run(ctx, "register", m.Term, termLength.Milliseconds(), description))
}

// renew extends a term unless it has run out, and returns the members.
func (g *registry) renew(ctx context.Context, term string) ([]member, error) {
	return membersOf(g.run(ctx, "renew", term, termLength.Milliseconds()))
}

func (g *registry) members(ctx context.Context) ([]member, error) {
	return membersOf(g.run(ctx, "members"))
}

func (g *registry) remove(ctx context.Context, term string) error {
	_, err := g.run(ctx, "remove", term)
	return err
}

// claim gives a workspace to a term unless a live one has it, and returns its holder.
// A term that is not live gets nothing, so the holder may be the zero member.
func (g *registry) claim(ctx context.Context, workspace, term, ticket string) (member, error) {
	holders, err := membersOf(g.run(ctx, "claim", workspace, term, ticket))
	if len(holders) == 0 {
		return member{}, err
	}
	return holders[0], nil
}

// release frees a lease. The ticket keeps a release that comes late from freeing the next one.
// A lease that is handed over stays listed, so that another replica adopts it.
func (g *registry) release(ctx context.Context, workspace, term, ticket string, handOver bool) error {
	_, err := g.run(ctx, "release", workspace, term, ticket, handOver)
	return err
}

// orphans lists the workspaces whose holders have died or handed them over.
func (g *registry) orphans(ctx context.Context) ([]string, error) { return g.run(ctx, "orphans") }
