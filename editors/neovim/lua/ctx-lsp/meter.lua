---@class ctx.Reading
---@field text string today's tokens and cost, in a few words
---@field level "ok"|"warning"|"over"

local M = {}

---@type ctx.Reading?
M.reading = nil

local highlights = { warning = "CtxMeterWarning", over = "CtxMeterOver" }

---@param reading ctx.Reading|{ off: true }|{ error: string }
function M.update(reading)
  if reading.error then
    reading = { text = "meter failed; see :Ctx budget", level = "warning" }
  end
  M.reading = not reading.off and reading or nil
  vim.api.nvim_exec_autocmds("User", { pattern = "CtxMeter", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---@return string
function M.statusline()
  if not M.reading then
    return ""
  end
  local text = M.reading.text:gsub("%%", "%%%%")
  local highlight = highlights[M.reading.level]
  return highlight and ("%%#%s#%s%%*"):format(highlight, text) or text
end

return M
