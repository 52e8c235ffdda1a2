package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/browserflow/browserflow/internal/fault"
)

const (
	redisBatch = 500
	redisWait  = 3 * time.Second
)

// NewRedis makes a store in the Redis at url. It connects at first use.
func NewRedis(url string, options Options) (Store, error) {
	client, err := RedisClient(url)
	if err != nil {
		return nil, err
	}
	return newShelved(redisShelf{client, cmp.Or(options.RedisPrefix, "browserflow:")}, options), nil
}

// RedisClient makes a client of the Redis at url, which heeds a context's deadline.
func RedisClient(url string) (*redis.Client, error) {
	settings, err := redis.ParseURL(url)
	if err != nil { // its text could quote the password
		return nil, errors.New("redis.url is not a Redis URL such as redis://user:password@host:6379/0")
	}
	settings.ContextTimeoutEnabled = true
	quietRedis()
	return redis.NewClient(settings), nil
}

// quietRedis sends the client's own log, which repeats every failure that it returns, to ours.
var quietRedis = sync.OnceFunc(func() { redis.SetLogger(redisLog{}) })

type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, values ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, values...))
}

type redisShelf struct {
	client *redis.Client
	prefix string
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (r redisShelf) key(workspace string, part part) string {
	return r.prefix + string(part) + ":" + workspace
}

func (redisShelf) name() string   { return "redis" }
func (r redisShelf) close() error { return r.client.Close() }

func (r redisShelf) where(workspace string, part part) string {
	return "the Redis key " + r.key(workspace, part)
}

func (r redisShelf) ping(ctx context.Context) error {
	return ask(ctx, func(ctx context.Context) error { return r.client.Ping(ctx).Err() })
}

func (r redisShelf) read(ctx context.Context, workspace string, part part) (stored []byte, err error) {
	err = ask(ctx, func(ctx context.Context) (err error) {
		stored, err = bytesOf(r.client.Get(ctx, r.key(workspace, part)))
		return err
	})
	return stored, err
}

func (r redisShelf) swap(ctx context.Context, workspace string, part part, change func([]byte) ([]byte, error)) error {
	key := r.key(workspace, part)
	for {
		err := ask(ctx, func(ctx context.Context) error {
			return r.client.Watch(ctx, func(tx *redis.Tx) error {
				old, err := bytesOf(tx.Get(ctx, key))
				if err != nil {
					return err
				}
				changed, err := change(old)
				if err != nil {
					return err
				}
				_, err = tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
					if changed == nil {
						return pipe.Del(ctx, key).Err()
					}
					return pipe.Set(ctx, key, changed, 0).Err()
				})
				return err
			}, key)
		})
		if !errors.Is(err, redis.TxFailedErr) { // else another writer won this round
			return err
		}
	}
}

func (r redisShelf) records(ctx context.Context, visit func(string, []byte, error)) error {
	prefix := r.key("", recordPart)
	var keys []string
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		if err := ask(ctx, func(ctx context.Context) (err error) {
			var found []string
			found, cursor, err = r.client.Scan(ctx, cursor, globEscaper.Replace(prefix)+"*", redisBatch).Result()
			keys = append(keys, found...)
			return err
		}); err != nil {
			return err
		}
	}
	slices.Sort(keys)
	for batch := range slices.Chunk(slices.Compact(keys), redisBatch) { // a scan may repeat a key
		if err := ask(ctx, func(ctx context.Context) error {
			values, err := r.client.MGet(ctx, batch...).Result()
			for i, value := range values {
				if stored, exists := value.(string); exists {
					visit(strings.TrimPrefix(batch[i], prefix), []byte(stored), nil)
				}
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func bytesOf(reply *redis.StringCmd) ([]byte, error) {
	stored, err := reply.Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []byte(stored), nil
}

// ask bounds one exchange with Redis, and codes its failure.
func ask(ctx context.Context, exchange func(context.Context) error) error {
	bounded, stop := context.WithTimeout(ctx, redisWait)
	defer stop()
	err := exchange(bounded)
	if _, coded := errors.AsType[*fault.Error](err); err == nil || coded {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.BackendUnavailable, "Redis, which stores the workspaces, did not answer or refused. Try again, or check redis.url.").Because(err)
}
