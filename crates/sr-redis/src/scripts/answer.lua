-- KEYS: the call. ARGV: the id that it must still have, and the answer.
if redis.call('HGET', KEYS[1], 'id') ~= ARGV[1] then
  return 0
end
return redis.call('HSETNX', KEYS[1], 'answer', ARGV[2])
