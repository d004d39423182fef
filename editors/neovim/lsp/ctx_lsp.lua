---@brief
---
--- ctx-lsp runs beside a language's own server. It adds importance, callers and
--- decisions to hovers, assembles context for coding assistants, and meters tokens.

---Runs a code action's or a lens's command with the plugin's own windows.
---@param command lsp.Command
---@param context { client_id: integer, bufnr: integer }
local function run(command, context)
  require("ctx-lsp.commands").run_from_server(command, context)
end

---@type vim.lsp.Config
return {
  cmd = { "ctx-lsp", "lsp" },
  filetypes = { "go", "java", "javascript", "javascriptreact", "python", "typescript", "typescriptreact" },
  root_markers = { ".git", ".ctx-lsp.yaml", "go.work", "go.mod", "pyproject.toml", "package.json", "pom.xml" },
  capabilities = { experimental = { ctxMeter = true } },
  handlers = {
    ["ctx/meter"] = function(_, reading)
      require("ctx-lsp.meter").update(reading)
    end,
  },
  commands = {
    ["ctx.assembleContext"] = run,
    ["ctx.impact"] = run,
    ["ctx.recall"] = run,
    ["ctx.remember"] = run,
  },
}
