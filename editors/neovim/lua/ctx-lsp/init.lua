local M = {}

---Today's tokens and cost, for a `%{% %}` item in 'statusline'.
---@return string
function M.statusline()
  return require("ctx-lsp.meter").statusline()
end

---The meter's latest reading, for a status line of your own.
---@return ctx.Reading?
function M.meter()
  return require("ctx-lsp.meter").reading
end

return M
