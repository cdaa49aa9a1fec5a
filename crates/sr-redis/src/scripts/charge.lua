-- KEYS are counters, and ARGV holds an amount, a limit and a window for each.
-- Returns nothing when all are charged, else the first that is full and its time left.
for i, key in ipairs(KEYS) do
  local used = tonumber(redis.call('GET', key) or 0)
  if used + tonumber(ARGV[3 * i - 2]) > tonumber(ARGV[3 * i - 1]) then
    local left = redis.call('PTTL', key)
    return {i - 1, left >= 0 and left or tonumber(ARGV[3 * i])}
  end
end
for i, key in ipairs(KEYS) do
  redis.call('SET', key, 0, 'NX', 'PX', ARGV[3 * i])
  redis.call('INCRBY', key, ARGV[3 * i - 2])
end
return false
