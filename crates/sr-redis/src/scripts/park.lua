-- KEYS: the call, by digest; the index of calls by expiry; the pointer from its id.
-- ARGV: its id, body and lifetime, and the most calls that may be parked.
-- Returns the body and answer of the call that has this digest now, or nothing if there is no room.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now - 1000)
if redis.call('EXISTS', KEYS[1]) == 0 then
  if redis.call('ZCARD', KEYS[2]) >= tonumber(ARGV[4]) then
    return false
  end
  redis.call('HSET', KEYS[1], 'id', ARGV[1], 'body', ARGV[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
  redis.call('ZADD', KEYS[2], now + ARGV[3], KEYS[1])
  redis.call('SET', KEYS[3], KEYS[1], 'PX', ARGV[3])
end
return redis.call('HMGET', KEYS[1], 'body', 'answer')
