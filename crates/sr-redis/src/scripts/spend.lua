-- KEYS: the call; the index of calls; the ledger of all calls. ARGV: what starts the key of an id.
-- Returns its answer, bare and signed, to one caller only.
local answer, signed, ledger, id = unpack(redis.call('HMGET', KEYS[1], 'answer', 'signed', 'ledger', 'id'))
if not answer then
  return false
end
redis.call('DEL', KEYS[1], ARGV[1] .. id)
redis.call('ZREM', KEYS[2], KEYS[1])
if ledger then
  strike(KEYS[3], KEYS[1])
  strike(ledger, KEYS[1])
end
return {answer, signed}
