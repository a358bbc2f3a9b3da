-- Sends as each of args[1] callers in turn, and ends with one line for Wrk.java to read.
local requests = {}
local turn = 0

function init(args)
  for i = 1, tonumber(args[1]) do
    requests[i] = wrk.format("GET", wrk.path, { ["Host"] = wrk.host, ["X-API-Key"] = "caller-" .. i })
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("result %d %d %d %d %d %d\n", summary.requests, summary.duration, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, latency:percentile(50), latency:percentile(99)))
end
