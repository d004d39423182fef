if vim.g.loaded_ctx_lsp then
  return
end
vim.g.loaded_ctx_lsp = true

vim.api.nvim_create_user_command("Ctx", function(invocation)
  require("ctx-lsp.commands").run(invocation)
end, {
  desc = "Assemble context, show impact, remember and recall decisions, see the budget",
  nargs = "+",
  range = true,
  complete = function(lead, line)
    return require("ctx-lsp.commands").complete(lead, line)
  end,
})

vim.api.nvim_set_hl(0, "CtxMeterWarning", { link = "DiagnosticWarn", default = true })
vim.api.nvim_set_hl(0, "CtxMeterOver", { link = "DiagnosticError", default = true })
