-- Goes before each script that must know how much is stored.
-- A ledger is a sorted set of keys by expiry. A hash beside it has their sizes, and their sum under ''.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function strike(ledger, key)
  local size = redis.call('HGET', ledger .. ':sizes', key)
  if size then
    redis.call('HDEL', ledger .. ':sizes', key)
    redis.call('HINCRBY', ledger .. ':sizes', '', 0 - size)
  end
  redis.call('ZREM', ledger, key)
end

-- The number and the bytes of the keys that have not expired.
local function usage(ledger)
  for _, key in ipairs(redis.call('ZRANGEBYSCORE', ledger, '-inf', now)) do
    strike(ledger, key)
  end
  return redis.call('ZCARD', ledger), tonumber(redis.call('HGET', ledger .. ':sizes', '') or 0)
end

local function enter(ledger, key, size, lifetime)
  strike(ledger, key)
  redis.call('ZADD', ledger, now + lifetime, key)
  redis.call('HSET', ledger .. ':sizes', key, size)
  redis.call('HINCRBY', ledger .. ':sizes', '', size)
  if redis.call('PTTL', ledger) < tonumber(lifetime) then
    redis.call('PEXPIRE', ledger, lifetime)
    redis.call('PEXPIRE', ledger .. ':sizes', lifetime)
  end
end

-- The server's used memory and its `maxmemory`, which is infinite if it has none or does not say.
local function memory()
  local info = redis.pcall('INFO', 'memory')
  if type(info) ~= 'string' then
    return 0, math.huge
  end
  local most = tonumber(string.match(info, '\nmaxmemory:(%d+)') or 0)
  return tonumber(string.match(info, '\nused_memory:(%d+)') or 0), most > 0 and most or math.huge
end
