// Uses the extension as a person would. TestVSCode runs this in the project of testdata/shop.txtar.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { packageGopls } from "./gopls.mjs";
import { environment, Workbench, writeSettings } from "./workbench.mjs";

// A workspace cannot choose the program: if this counted, no step would pass.
mkdirSync(".vscode");
writeFileSync(".vscode/settings.json", JSON.stringify({ "ctx-lsp.path": path.resolve("absent") }));

const code = await Workbench.start([environment("VSIX"), await packageGopls()]);
const { keyboard } = code.page;
const [status, toast, row] = [".statusbar-item", ".notification-toast", ".sidebar .monaco-list-row"];
const clearToasts = () => code.command("Notifications: Clear All Notifications");

/** @type {Record<string, () => Promise<void>>} */
const steps = {
  async "the meter warns at 84%"() {
    const meter = await code.see(`${status}.warning-kind`, "420k tokens", "84%");
    await code.see(toast, "daily");
    await clearToasts();
    await code.goTo("orders/orders.go", 19, 20);
    await code.see(".codelens-decoration", "1 decision");
    await code.until(() => meter.hover(), ".monaco-hover", "claude-sonnet-4-5", "420k of 500k");
    await code.screenshot("vscode-meter");
    await code.page.mouse.move(600, 10);
  },

  async "one hover holds both servers' answers"() {
    await code.hover("func (s *Service) Place", "by importance", "3 callers", "must stay idempotent");
    await code.screenshot("vscode-hover");
    await keyboard.press("Escape");
  },

  async "remember, from a comment and from an input box"() {
    await code.goTo("orders/orders.go", 32, 10);
    await code.act("Quick Fix...", "Remember this decision: quotes include tax");
    await code.see(toast, "remembered");
    await code.goTo("billing/billing.go", 18, 7);
    await code.act("Source Action...", "Remember this decision");
    await code.answer("Remember a decision", "Tax is rounded down, as the invoices do");
    await code.see(toast, "Tax is rounded down");
    await clearToasts();
  },

  async "impact opens a tree that jumps"() {
    await code.act("Source Action...", "Show the impact");
    await code.see(row, "TestPlaceTwice");
    await (await code.see(row, "Service.Place", "orders.go:19")).click();
    await code.see(status, "Ln 19, Col 1");
  },

  async "a pack opens in a preview, or goes to the clipboard"() {
    await code.act("Source Action...", "Assemble context for the cursor");
    await code.see(".editor-group-container", "Context Pack", /orders\/orders\.go/);
    await code.screenshot("vscode-views");
    await code.command("View: Close Editors in Other Groups");
    await code.command("ctx-lsp: Copy Context to the Clipboard");
    await code.answer("Assemble context", "add tax to an amount");
    await code.see(toast, "Copied a pack");
    assert.match(await code.page.evaluate("navigator.clipboard.readText()"), /cents \+ cents\/5/);
    await clearToasts();
  },

  async "an edit shows the decision that it reaches"() {
    await code.goTo("billing/billing.go", 11, 22);
    await keyboard.type("1");
    await code.see(".squiggly-hint");
    await keyboard.press("Home");
    await code.hover("must stay idempotent", "Service.Place");
    await code.screenshot("vscode-diagnostic");
    await keyboard.press("Escape");
  },

  async "memories are superseded and rejected in their view"() {
    const old = await code.see(row, "Tax is rounded down");
    await old.hover();
    await old.getByLabel("Supersede").click();
    await code.answer("Supersede", "Tax is rounded to the nearest cent");
    const replacement = await code.see(row, "nearest cent");
    await old.waitFor({ state: "detached" });
    await replacement.hover();
    await replacement.getByLabel("Reject").click();
    await replacement.waitFor({ state: "detached" });
  },

  async "the budget's status, its limit and the report"() {
    await code.goTo("billing/billing.go", 18, 7);
    await code.act("Source Action...", "Show budget status");
    await code.see(toast, "420k of 500k");
    writeFileSync(path.join(homedir(), ".config/ctx-lsp/config.yaml"), "metering: {budget: {daily: 400k}}");
    await code.see(`${status}.error-kind`, "105%");
    await clearToasts();
    await code.find(status, "105%").click();
    await code.page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("claude-sonnet-4-5").first().waitFor();
    await code.screenshot("vscode-report");
  },

  async "the editor can start the MCP server"() {
    await code.pick(">MCP: List Servers", "MCP: List Servers", "ctx-lsp", "Start Server");
    await code.see(".panel .view-line", /Discovered\s\d+\stools/);
  },

  async "a program that crashes says what to do"() {
    const program = path.join(homedir(), "crashing");
    writeFileSync(program, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    writeSettings({ "ctx-lsp.path": program });
    await code.see(toast, "did not start", "Show Log");
  },

  async "a missing program says what to do"() {
    writeSettings({ "ctx-lsp.path": path.resolve("absent") });
    await code.see(toast, "is missing", "ctx-lsp.path");
  },
};

try {
  for (const [name, step] of Object.entries(steps)) {
    console.log(`${Math.round(process.uptime())} s: ${name}`);
    await step();
  }
  console.log("all steps passed");
} catch (error) {
  console.error(error, (await code.page.locator("body").innerText()).replace(/\s+/g, " "));
  await code.screenshot("failure");
  process.exitCode = 1;
}
await code.close();
process.exit();
