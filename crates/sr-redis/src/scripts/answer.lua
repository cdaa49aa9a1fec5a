-- KEYS: the call; the list of answers.
-- ARGV: the id that it must still have; the answer, bare and signed; its record; how many to keep.
if redis.call('HGET', KEYS[1], 'id') ~= ARGV[1] or redis.call('HSETNX', KEYS[1], 'answer', ARGV[2]) == 0 then
  return 0
end
redis.call('HSET', KEYS[1], 'signed', ARGV[3])
redis.call('LPUSH', KEYS[2], ARGV[4])
redis.call('LTRIM', KEYS[2], 0, ARGV[5] - 1)
return 1
