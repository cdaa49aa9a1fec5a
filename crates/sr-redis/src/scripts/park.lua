-- KEYS: the call, by digest; the index of calls by expiry; the pointer from its id; the ledger of
-- all calls; the ledger of its subject's calls.
-- ARGV: its id, body and lifetime; the most calls and bytes in all; the same for one subject.
-- Returns the body, answer and signature of the call that has this digest now.
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now - 1000)
if redis.call('EXISTS', KEYS[1]) == 0 then
  local size = #ARGV[2]
  local calls, bytes = usage(KEYS[5])
  if calls > 0 and (calls >= tonumber(ARGV[6]) or bytes + size > tonumber(ARGV[7])) then
    return redis.error_reply("FULL too many of this caller's calls await approval")
  end
  -- A tenth of the server's memory is left to counters, and a subject gets at most as much.
  local used, most = memory()
  local _, all_bytes = usage(KEYS[4])
  if redis.call('ZCARD', KEYS[2]) >= tonumber(ARGV[4]) or all_bytes + size > tonumber(ARGV[5])
    or used + size > 0.9 * most or (calls > 0 and bytes + size > 0.1 * most) then
    return redis.error_reply('FULL too many calls await approval')
  end
  redis.call('HSET', KEYS[1], 'id', ARGV[1], 'body', ARGV[2], 'ledger', KEYS[5])
  redis.call('PEXPIRE', KEYS[1], ARGV[3])
  redis.call('ZADD', KEYS[2], now + ARGV[3], KEYS[1])
  redis.call('SET', KEYS[3], KEYS[1], 'PX', ARGV[3])
  enter(KEYS[4], KEYS[1], size, ARGV[3])
  enter(KEYS[5], KEYS[1], size, ARGV[3])
end
return redis.call('HMGET', KEYS[1], 'body', 'answer', 'signed')
