-- Uses the plugin as a person would. TestNeovim runs this in the project of testdata/shop.txtar.
local plugin = vim.fs.dirname(vim.fs.dirname(arg[0]))
vim.opt.runtimepath:append(plugin)
vim.cmd.runtime("plugin/ctx-lsp.lua")
vim.lsp.config("gopls", { cmd = { vim.env.GOPLS }, filetypes = { "go" }, root_markers = { "go.mod" } })
vim.lsp.enable({ "gopls", "ctx_lsp" })

local messages = {}
---@diagnostic disable-next-line: duplicate-set-field
vim.notify = function(message)
  table.insert(messages, message)
end
vim.lsp.handlers["window/showMessage"] = function(_, params)
  table.insert(messages, params.message)
end

---The texts of what to pick from the next menus.
local picks = {}
---@diagnostic disable-next-line: duplicate-set-field
vim.ui.select = function(items, options, on_choice)
  local wanted = table.remove(picks, 1)
  for index, item in ipairs(items) do
    if (options.format_item or tostring)(item):find(wanted, 1, true) then
      return on_choice(item, index)
    end
  end
  table.insert(messages, ("no %q in the menu"):format(wanted))
end

---Waits until `read` returns a text that holds every one of the others.
---@param read fun(): string
---@param ... string
local function expect(read, ...)
  local wants, text = { ... }, ""
  local found = vim.wait(60000, function()
    text = read()
    return vim.iter(wants):all(function(want)
      return text:find(want, 1, true) ~= nil
    end)
  end, 20)
  if not found then
    error(("want %s in:\n%s\nmessages: %s"):format(vim.inspect(wants), text, vim.inspect(messages)), 2)
  end
end

local function said()
  return table.concat(messages, "\n")
end

---@param buffer? integer
local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

---@param path string
---@param text string
local function go_to(path, text)
  vim.cmd("silent! only | silent buffer " .. vim.fn.bufadd(path))
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text) > 0, text)
  expect(function()
    return #vim.lsp.get_clients({ bufnr = 0 }) .. " servers"
  end, "2 servers")
end

---@param ... string
local function expect_hover(...)
  vim.lsp.buf.hover()
  expect(function()
    local window = vim.b.lsp_floating_preview
    return window and vim.api.nvim_win_is_valid(window) and buffer_text(vim.api.nvim_win_get_buf(window)) or ""
  end, ...)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

---@param title string
local function act(title)
  picks = { title }
  vim.lsp.buf.code_action()
end

local orders, billing = "orders/orders.go", "billing/billing.go"

-- One hover holds both servers' answers, and unsaved text counts.
go_to(orders, "Place(order")
expect_hover("func (s *Service) Place", "by importance", "3 callers", "must stay idempotent")
vim.fn.append(vim.fn.line("$"), 'func Retry(s *Service) { _ = "订单🙂"; _ = s.Place(Order{}) }')
go_to(orders, "Place(Order{})")
expect_hover("4 callers")

-- The meter.
expect(require("ctx-lsp").statusline, "CtxMeterWarning", "84%%")
act("Show budget status")
expect(said, "daily: 420k of 500k") -- the alert has the figures too, but not the label

-- Packs.
go_to(orders, "billing.Charge")
act("Assemble context for the cursor")
expect(buffer_text, "orders/orders.go", "func Charge", "must stay idempotent")
assert(vim.bo.buftype == "nofile")
vim.g.ctx_lsp_register = "a"
vim.cmd("Ctx yank add tax to an amount")
expect(function()
  return vim.fn.getreg("a") --[[@as string]]
end, "cents + cents/5")

-- Impact.
go_to(billing, "WithTax(cents int")
act("Show the impact")
expect(buffer_text, "Service.Place (depth 2, through Charge)", "test TestPlaceTwice")
vim.cmd("silent cfirst")
assert(vim.fn.getline("."):find("^func "), "the first entry does not lead to a function")

-- An edit that reaches a decision through a caller.
go_to(billing, "500_000")
vim.cmd("silent substitute/500_000/900_000/")
expect(function()
  return vim.inspect(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.HINT }))
end, "must stay idempotent", "Service.Place")

-- Remembering: from a comment, from the command line, and in a draft.
go_to(orders, "remember:")
act("Remember this decision: quotes include tax")
expect(said, "remembered")
go_to(orders, "Quote(order")
expect_hover("quotes include tax")
go_to(billing, "WithTax(cents int")
vim.cmd("Ctx remember Tax is rounded down")
expect(said, "Tax is rounded down")
go_to(billing, "Charge(customer")
vim.cmd("Ctx remember")
expect(buffer_text, "Write what was decided")
vim.fn.setline(1, "Cards are charged in cents")
vim.cmd("silent write")
expect(said, "Cards are charged in cents")

-- Managing.
go_to(billing, "Charge(customer")
picks = { "Tax is rounded down", "Forget", "Erase it" }
vim.cmd("Ctx recall rounded tax")
expect(said, "forgot")
---@diagnostic disable-next-line: duplicate-set-field
vim.ui.input = function(_, on_text)
  on_text("Cards are charged in whole dollars")
end
picks = { "Cards are charged", "Supersede" }
vim.cmd("Ctx memories")
expect(said, "whole dollars")
local listed = vim.fn.system({ "ctx-lsp", "memory", "list" })
assert(listed:find("whole dollars") and not listed:find("in cents") and not listed:find("rounded down"), listed)

-- Completion, help and health.
assert(vim.deep_equal(vim.fn.getcompletion("Ctx re", "cmdline"), { "recall", "remember", "report" }))
assert(vim.deep_equal(vim.fn.getcompletion("Ctx impact ", "cmdline"), { "--diff" }))
local help = table.concat(vim.fn.readfile(plugin .. "/doc/ctx-lsp.txt"))
for _, name in ipairs(vim.fn.getcompletion("Ctx ", "cmdline")) do
  assert(help:find("*:Ctx-" .. name .. "*", 1, true), name .. " has no help")
end
vim.cmd("silent checkhealth ctx-lsp")
expect(buffer_text, "ctx-lsp version", "the settings load", "running in")
assert(not buffer_text():find("ERROR"), buffer_text())

for _, client in ipairs(vim.lsp.get_clients()) do
  client:stop(true)
end
expect(function()
  return ("<%d running>"):format(#vim.lsp.get_clients())
end, "<0 running>")
print("all steps passed")
