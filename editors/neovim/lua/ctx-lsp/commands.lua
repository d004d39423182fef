---The :Ctx command.
local impact = require("ctx-lsp.impact")
local memories = require("ctx-lsp.memories")
local pack = require("ctx-lsp.pack")
local server = require("ctx-lsp.server")

local M = {}

---@class ctx.Subcommand
---@field run fun(origin: ctx.Origin, request: table)
---@field words? string the request's field for the rest of the line
---@field flags? string[] each sets the request's field of that name

---@param command string
---@return fun(origin: ctx.Origin)
local function shown_by_server(command)
  return function(origin)
    server.execute(origin, command, { show = true })
  end
end

---@type table<string, ctx.Subcommand>
local subcommands = {
  context = { run = pack.open, words = "task", flags = { "--diff" } },
  yank = { run = pack.yank, words = "task", flags = { "--diff" } },
  impact = { run = impact.list, words = "symbol", flags = { "--diff" } },
  remember = { run = memories.remember, words = "text", flags = { "--global", "--share" } },
  recall = { run = memories.recall, words = "query", flags = { "--all" } },
  memories = { run = memories.list, flags = { "--all", "--review" } },
  budget = { run = shown_by_server("ctx.budgetStatus") },
  report = { run = shown_by_server("ctx.usageReport") },
}

local names = vim.tbl_keys(subcommands)
table.sort(names)

---@param subcommand ctx.Subcommand
---@param text string what follows the subcommand's name
---@return table? request, string? problem
local function parse(subcommand, text)
  local request = {}
  while vim.startswith(text, "--") do
    local flag, rest = text:match("^(%S+)%s*(.*)$")
    if not vim.list_contains(subcommand.flags or {}, flag) then
      return nil, "unknown flag " .. flag
    end
    request[flag:sub(3)], text = true, rest
  end
  if text ~= "" then
    if not subcommand.words then
      return nil, "unexpected argument " .. text
    end
    request[subcommand.words] = text
  end
  return request
end

---@param invocation vim.api.keyset.create_user_command.command_args
function M.run(invocation)
  local name, text = vim.trim(invocation.args):match("^(%S+)%s*(.*)$")
  local subcommand = subcommands[name]
  if not subcommand then
    server.notify("choose a subcommand from " .. table.concat(names, ", "), vim.log.levels.ERROR)
    return
  end
  local request, problem = parse(subcommand, text)
  if not request then
    server.notify(problem .. "; see :help :Ctx-" .. name, vim.log.levels.ERROR)
    return
  end
  local origin = server.here(invocation.range > 0 and invocation or nil)
  if origin then
    subcommand.run(origin, request)
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local name = line:match("Ctx%s+(%S+)%s")
  local choices = names
  if name then
    choices = vim.tbl_get(subcommands, name, "flags") or {}
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

local by_server_command = {
  ["ctx.assembleContext"] = pack.open,
  ["ctx.impact"] = impact.list,
  ["ctx.recall"] = memories.recall,
  ["ctx.remember"] = memories.remember,
}

---@param command lsp.Command
---@param context { client_id: integer, bufnr: integer }
function M.run_from_server(command, context)
  local request = vim.deepcopy(command.arguments[1] --[[@as table]])
  request.show = nil
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local origin = { client = client, buffer = context.bufnr, place = { uri = request.uri } }
  by_server_command[command.command](origin, request)
end

return M
