-- KEYS: the call, by digest; the index of calls by expiry. ARGV: its id, body and lifetime.
-- Returns the body and answer of the call that has this digest now.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now - 1000)
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'id', ARGV[1], 'body', ARGV[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
  redis.call('ZADD', KEYS[2], now + ARGV[3], KEYS[1])
end
return redis.call('HMGET', KEYS[1], 'body', 'answer')
