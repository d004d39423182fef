---Puts a pack in a buffer or a register.
local server = require("ctx-lsp.server")

local M = {}

---@param origin ctx.Origin
---@param request table
function M.open(origin, request)
  server.execute(origin, "ctx.assembleContext", request, function(pack)
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(pack.text:gsub("\n$", ""), "\n"))
    vim.bo[buffer].bufhidden = "wipe"
    vim.bo[buffer].modeline = false -- the text is a repository's
    vim.api.nvim_buf_set_name(buffer, ("ctx://pack/%d"):format(buffer))
    vim.api.nvim_open_win(buffer, true, { vertical = vim.o.columns >= 160, win = 0 })
    vim.bo[buffer].filetype = "markdown"
    server.notify(("%d of %d tokens"):format(pack.tokens, pack.budget))
  end)
end

---@param origin ctx.Origin
---@param request table
function M.yank(origin, request)
  server.execute(origin, "ctx.assembleContext", request, function(pack)
    local register = vim.g.ctx_lsp_register or (vim.fn.has("clipboard") == 1 and "+" or '"')
    vim.fn.setreg(register, pack.text)
    server.notify(("%d tokens in register %s"):format(pack.tokens, register))
  end)
end

return M
