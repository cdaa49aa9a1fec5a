-- KEYS: the result; the ledger of all results; the ledger of its owner's results.
-- ARGV: its size and lifetime; the most bytes in all and for one owner; then its pages.
-- Pages leave a quarter of the server's memory to approvals and counters.
local size = tonumber(ARGV[1])
local used, most = memory()
local _, all_bytes = usage(KEYS[2])
local _, own_bytes = usage(KEYS[3])
local excess = math.max(
  own_bytes + size - math.min(tonumber(ARGV[4]), most / 4),
  all_bytes + size - tonumber(ARGV[3]),
  used + size - 0.75 * most)
if excess > own_bytes then
  return redis.error_reply('FULL there is no room for pages')
end
while excess > 0 do
  local oldest = redis.call('ZRANGE', KEYS[3], 0, 0)[1]
  if not oldest then
    break
  end
  excess = excess - (redis.call('HGET', KEYS[3] .. ':sizes', oldest) or 0)
  redis.call('DEL', oldest)
  strike(KEYS[2], oldest)
  strike(KEYS[3], oldest)
end
for i = 5, #ARGV do
  redis.call('HSET', KEYS[1], i - 5, ARGV[i])
end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
enter(KEYS[2], KEYS[1], size, ARGV[2])
enter(KEYS[3], KEYS[1], size, ARGV[2])
return true
