-- KEYS: the call; the index of calls. Returns its answer to one caller only.
local answer = redis.call('HGET', KEYS[1], 'answer')
if answer then
  redis.call('DEL', KEYS[1])
  redis.call('ZREM', KEYS[2], KEYS[1])
end
return answer
