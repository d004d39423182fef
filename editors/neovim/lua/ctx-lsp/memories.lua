---Writes, finds and manages memories.
local server = require("ctx-lsp.server")

local M = {}

---@class ctx.Memory
---@field id string
---@field text string
---@field kind string
---@field status string
---@field anchors? { path: string, symbol: string?, state: string? }[]

---Without a text, the server looks for a "remember:" comment, and else opens a draft.
---@param origin ctx.Origin
---@param request table
function M.remember(origin, request)
  server.execute(origin, "ctx.remember", vim.tbl_extend("force", request, { show = true }))
end

---@param memory ctx.Memory
---@return boolean
local function needs_review(memory)
  return vim.iter(memory.anchors or {}):any(function(anchor)
    return anchor.state ~= nil
  end)
end

---@param memory ctx.Memory
---@return string
local function describe(memory)
  local label = memory.status == "active" and memory.kind or memory.status
  return ("[%s%s] %s"):format(label, needs_review(memory) and ", review" or "", (memory.text:gsub("%s+", " ")))
end

---@param origin ctx.Origin
---@param memory ctx.Memory
local function manage(origin, memory)
  local function revise(command, done)
    server.execute(origin, command, { id = memory.id }, function()
      server.notify(done .. " " .. memory.id)
    end)
  end
  local actions = {
    Copy = function()
      vim.fn.setreg('"', memory.text)
    end,
    Confirm = function()
      revise("ctx.memoryConfirm", "confirmed")
    end,
    Reject = function()
      revise("ctx.memoryReject", "rejected")
    end,
    Supersede = function()
      vim.ui.input({ prompt = "The decision now: ", default = memory.text }, function(text)
        if text and vim.trim(text) ~= "" then
          local project = vim.tbl_extend("force", origin, { place = { uri = origin.place.uri } })
          M.remember(project, { text = text, replaces = { memory.id } })
        end
      end)
    end,
    Forget = function()
      vim.ui.select({ "Keep it", "Erase it" }, { prompt = "Forgetting cannot be undone" }, function(_, index)
        if index == 2 then
          revise("ctx.memoryForget", "forgot")
        end
      end)
    end,
  }
  local names = { "Copy", "Supersede", "Reject", "Forget" }
  if memory.status ~= "active" or needs_review(memory) then
    table.insert(names, 1, "Confirm")
  end
  vim.ui.select(names, { prompt = describe(memory) }, function(name)
    if name then
      actions[name]()
    end
  end)
end

---@param origin ctx.Origin
---@param command string
---@param request table
local function pick(origin, command, request)
  server.execute(origin, command, request, function(result)
    if #result.memories == 0 then
      server.notify(result.proposed and "only proposed memories; see :Ctx memories --review" or "no memories found")
      return
    end
    local options = { prompt = "Memories", kind = "ctx-lsp.memory", format_item = describe }
    vim.ui.select(result.memories, options, function(memory)
      if memory then
        manage(origin, memory)
      end
    end)
  end)
end

---@param origin ctx.Origin
---@param request table
function M.recall(origin, request)
  pick(origin, "ctx.recall", request)
end

---@param origin ctx.Origin
---@param request table
function M.list(origin, request)
  pick(origin, "ctx.memoryList", request)
end

return M
