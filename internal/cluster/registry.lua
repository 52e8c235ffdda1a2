-- replicas: term -> description. deadlines: term -> milliseconds. leases: workspace -> "term ticket".
local replicas, deadlines, leases = KEYS[1], KEYS[2], KEYS[3]

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local steps = {}

local function live(term)
  return redis.call('HEXISTS', replicas, term) == 1
end

local function describe(terms)
  local reply = {}
  for _, term in ipairs(terms) do
    table.insert(reply, term)
    table.insert(reply, redis.call('HGET', replicas, term))
    table.insert(reply, redis.call('ZSCORE', deadlines, term))
  end
  return reply
end

local function holder_of(lease)
  return string.match(lease or '', '^%S*')
end

function steps.members()
  return describe(redis.call('HKEYS', replicas))
end

function steps.register(term, length, description)
  redis.call('HSET', replicas, term, description)
  return steps.renew(term, length)
end

function steps.renew(term, length)
  if live(term) then
    redis.call('ZADD', deadlines, now + length, term)
  end
  return steps.members()
end

function steps.remove(term)
  redis.call('HDEL', replicas, term)
  redis.call('ZREM', deadlines, term)
  return {}
end

function steps.claim(workspace, term, ticket)
  local holder = holder_of(redis.call('HGET', leases, workspace))
  if holder ~= term and live(holder) then
    return describe({ holder })
  end
  if not live(term) then
    return {}
  end
  redis.call('HSET', leases, workspace, term .. ' ' .. ticket)
  return describe({ term })
end

function steps.release(workspace, term, ticket, hand_over)
  if redis.call('HGET', leases, workspace) ~= term .. ' ' .. ticket then
    return {}
  end
  if hand_over == '1' then
    redis.call('HSET', leases, workspace, '')
  else
    redis.call('HDEL', leases, workspace)
  end
  return {}
end

function steps.orphans()
  local all, alive, orphans = redis.call('HGETALL', leases), {}, {}
  for _, term in ipairs(redis.call('HKEYS', replicas)) do
    alive[term] = true
  end
  for i = 1, #all, 2 do
    if not alive[holder_of(all[i + 1])] then
      table.insert(orphans, all[i])
    end
  end
  return orphans
end

for _, term in ipairs(redis.call('ZRANGEBYSCORE', deadlines, '-inf', now)) do
  steps.remove(term)
end
return steps[ARGV[1]](unpack(ARGV, 2))
