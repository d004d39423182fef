---Lists what a change reaches in the quickfix window.
local server = require("ctx-lsp.server")

local M = {}

---@param impact table the result of ctx.impact
---@return vim.quickfix.entry[]
local function entries(impact)
  local items, names = {}, {}
  local function add(symbol, text)
    local filename = vim.fs.joinpath(impact.root, symbol.path)
    table.insert(items, { filename = filename, lnum = math.max(symbol.line, 1), text = text })
  end
  for _, symbol in ipairs(impact.changed) do
    names[symbol.id] = symbol.qualified
  end
  for _, symbol in ipairs(impact.affected) do
    names[symbol.id] = symbol.qualified
  end
  for _, symbol in ipairs(impact.affected) do
    if not symbol.test then
      local guessed = symbol.guessed and ", guessed" or ""
      add(symbol, ("%s (depth %d, through %s%s)"):format(symbol.qualified, symbol.depth, names[symbol.via], guessed))
    end
  end
  for _, test in ipairs(impact.tests) do
    add(test, "test " .. test.qualified)
  end
  return items
end

---@param origin ctx.Origin
---@param request table
function M.list(origin, request)
  server.execute(origin, "ctx.impact", request, function(impact)
    local items = entries(impact)
    if #items > 0 then
      vim.fn.setqflist({}, " ", { title = impact.summary, items = items })
      vim.cmd("botright copen")
    end
    server.notify(impact.summary)
  end)
end

return M
