---Talks to the language server.
local M = {}

M.name = "ctx_lsp"

---Where a command starts from.
---@class ctx.Origin
---@field client vim.lsp.Client
---@field buffer integer
---@field place { uri: string?, range: lsp.Range? }

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("ctx-lsp: " .. message, level or vim.log.levels.INFO)
end

---Returns the buffer's client, or else the one for its project, which is started if need be.
---@param buffer integer
---@return vim.lsp.Client?
local function client_for(buffer)
  local attached = vim.lsp.get_clients({ name = M.name, bufnr = buffer, _uninitialized = true })[1]
  if attached then
    return attached
  end
  local config = vim.deepcopy(vim.lsp.config[M.name])
  if type(config.cmd) == "table" and vim.fn.executable(config.cmd[1]) == 0 then
    return nil
  end
  local cwd = vim.fn.getcwd()
  config.root_dir = vim.fs.root(vim.bo[buffer].buftype == "" and buffer or cwd, config.root_markers) or cwd
  local id = vim.lsp.start(config, { attach = false })
  return id and vim.lsp.get_client_by_id(id)
end

---@param selected? { line1: integer, line2: integer }
---@return lsp.Range
local function current_range(selected)
  if selected then
    local last = vim.fn.getline(selected.line2)
    return {
      start = { line = selected.line1 - 1, character = 0 },
      ["end"] = { line = selected.line2 - 1, character = vim.str_utfindex(last, "utf-16") },
    }
  end
  local cursor = vim.lsp.util.make_position_params(0, "utf-16").position
  return { start = cursor, ["end"] = cursor }
end

---@param client vim.lsp.Client
---@return boolean
local function await_start(client)
  return (vim.wait(5000, function()
    return client.initialized == true
  end, 10))
end

---The cursor or the selected lines. Returns nil, after saying why, if there is no server.
---@param selected? { line1: integer, line2: integer }
---@return ctx.Origin?
function M.here(selected)
  local buffer = vim.api.nvim_get_current_buf()
  local client = client_for(buffer)
  if not (client and await_start(client)) then
    M.notify("the server did not start; see :checkhealth ctx-lsp", vim.log.levels.ERROR)
    return nil
  end
  local place = {}
  if vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= "" then
    vim.lsp.buf_attach_client(buffer, client.id)
    place = { uri = vim.uri_from_bufnr(buffer), range = current_range(selected) }
  end
  return { client = client, buffer = buffer, place = place }
end

---Runs a server command, and shows its error if it fails.
---@param origin ctx.Origin
---@param command string
---@param request table
---@param on_result? fun(result: table)
function M.execute(origin, command, request, on_result)
  local params = { command = command, arguments = { vim.tbl_extend("force", origin.place, request) } }
  local buffer = vim.api.nvim_buf_is_valid(origin.buffer) and origin.buffer or nil
  origin.client:request("workspace/executeCommand", params, function(err, result)
    if err then
      M.notify(err.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end, buffer)
end

return M
