local server = require("ctx-lsp.server")

local M = {}

---@param program string
local function check_program(program)
  if vim.fn.executable(program) == 0 then
    vim.health.error(program .. " is not executable", {
      "Put ctx-lsp on PATH, or name it:",
      'vim.lsp.config("ctx_lsp", { cmd = { "/path/to/ctx-lsp", "lsp" } })',
    })
    return
  end
  local version = vim.system({ program, "--version" }, { text = true }):wait(5000)
  vim.health.ok(("%s (%s)"):format(vim.trim(version.stdout or ""), vim.fn.exepath(program)))

  local paths = vim.system({ program, "paths" }, { text = true }):wait(5000)
  if paths.code == 0 then
    vim.health.ok("the settings load\n" .. vim.trim(paths.stdout))
  else
    vim.health.error(vim.trim(paths.stderr or "the settings could not be checked"))
  end
end

function M.check()
  vim.health.start("ctx-lsp")
  if vim.fn.has("nvim-0.11.3") == 0 then
    vim.health.error("Neovim 0.11.3 or later is needed")
    return
  end
  local cmd = vim.lsp.config[server.name].cmd
  if type(cmd) == "table" then
    check_program(cmd[1])
  end
  if not vim.lsp.is_enabled(server.name) then
    vim.health.warn("the server starts only for :Ctx", 'For hovers and diagnostics, add vim.lsp.enable("ctx_lsp")')
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = server.name })) do
    vim.health.ok("running in " .. (client.root_dir or "a single file"))
  end
end

return M
