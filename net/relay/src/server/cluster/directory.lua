-- The room directory, as one script, so that each operation is atomic in Redis or Valkey.
--
-- A relay holds one lease, and a room belongs to its owner for as long as that lease lasts. So a room that
-- does not change costs almost nothing, and a dead relay's rooms all become free at once.

local leases, loads, addresses = KEYS[1], KEYS[2], KEYS[3]
local FIRST_ROOM = 4
local operation, me = ARGV[1], ARGV[2]

-- It is shorter than the 5 s in which a client notices a dead relay, and four heartbeats long.
local LEASE_MS = 4000
-- A room's record outlives its relay for this long, so that its players find their properties again.
local ROOM_MS = 60000

-- The store's clock is the only one that counts, so the relays' clocks need not agree.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local lease_of = {}
local function is_alive(relay)
  if not relay then return false end
  lease_of[relay] = lease_of[relay] or tonumber(redis.call('ZSCORE', leases, relay) or 0)
  return lease_of[relay] > now
end

local function forget(relay)
  redis.call('ZREM', leases, relay)
  redis.call('ZREM', loads, relay)
  redis.call('HDEL', addresses, relay)
  lease_of[relay] = 0
end

-- A tie goes to the relay that asks, which saves its client a redirect.
local function least_loaded()
  local ranked = redis.call('ZRANGE', loads, 0, -1, 'WITHSCORES')
  for index = 1, #ranked, 2 do
    if is_alive(ranked[index]) then
      local is_tie = is_alive(me) and redis.call('ZSCORE', loads, me) == ranked[index + 1]
      return is_tie and me or ranked[index]
    end
  end
end

-- Returns the room's owner. If it has none that is alive, `choose` names one.
local function claim(room, players, choose)
  local owner = redis.call('HGET', room, 'owner')
  if is_alive(owner) then return owner end
  owner = choose()
  if owner then
    redis.call('HSET', room, 'owner', owner)
    redis.call('HDEL', room, 'players')
    redis.call('PEXPIRE', room, ROOM_MS)
    -- Without this, every new room would go to the same relay until its next heartbeat.
    redis.call('ZINCRBY', loads, math.max(players, 1), owner)
  end
  return owner
end

local function myself()
  return is_alive(me) and me or nil
end

-- A room's answer is its owner, that relay's address if it is another, and the stored properties if it is us.
local function answer(room, owner)
  if not owner then return { false, false, false } end
  if owner == me then return { me, false, redis.call('HGET', room, 'properties') } end
  return { owner, redis.call('HGET', addresses, owner), false }
end

-- Each room has three arguments: its players, 1 if it has had properties, and those.
local function room_arguments(index)
  local first = 3 + 3 * (index - FIRST_ROOM)
  return tonumber(ARGV[first]), ARGV[first + 1] == '1' and ARGV[first + 2]
end

local function store(room, players, properties)
  redis.call('HSET', room, 'players', players)
  if properties then redis.call('HSET', room, 'properties', properties) end
  redis.call('PEXPIRE', room, ROOM_MS)
end

local function for_each_room(visit)
  local answers = {}
  for index = FIRST_ROOM, #KEYS do
    answers[#answers + 1] = visit(KEYS[index], index)
  end
  return answers
end

local operations = {}

-- Returns 1 if our lease was still running, and every relay's address.
function operations.heartbeat()
  local was_alive = is_alive(me)
  for _, relay in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', now)) do forget(relay) end
  redis.call('ZADD', leases, now + LEASE_MS, me)
  redis.call('ZADD', loads, ARGV[3], me)
  redis.call('HSET', addresses, me, ARGV[4])
  return { was_alive and 1 or 0, redis.call('HVALS', addresses) }
end

function operations.place()
  local choose = ARGV[3] == '1' and least_loaded or myself
  return for_each_room(function(room) return answer(room, claim(room, 1, choose)) end)
end

function operations.save()
  return for_each_room(function(room, index)
    local players, properties = room_arguments(index)
    local owner = claim(room, players, myself)
    if owner ~= me then return answer(room, owner) end
    store(room, players, properties)
    return properties and { me, false, false } or answer(room, me)
  end)
end

-- The claim stays for one lease, since a hello that has just been promised this relay may be on its way.
function operations.release()
  for_each_room(function(room)
    if redis.call('HGET', room, 'owner') == me then
      redis.call('HDEL', room, 'players', 'properties')
      redis.call('PEXPIRE', room, LEASE_MS)
    end
  end)
  return 0
end

-- Gives up the lease, and hands each room to another relay with its latest properties.
function operations.leave()
  forget(me)
  return for_each_room(function(room, index)
    local players, properties = room_arguments(index)
    if redis.call('HGET', room, 'owner') == me then store(room, players, properties) end
    return answer(room, claim(room, players, least_loaded))
  end)
end

function operations.list()
  return for_each_room(function(room)
    local record = redis.call('HMGET', room, 'owner', 'players', 'properties')
    return is_alive(record[1]) and record or { false, false, false }
  end)
end

return operations[operation]()
