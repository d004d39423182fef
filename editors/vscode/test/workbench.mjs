// Starts code-server with the extension installed, and works its window through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @param {string} name */
export function environment(name) {
  const value = process.env[name];
  if (!value) {
    throw new Error(`${name} is not set; run this through "go test ./editors"`);
  }
  return value;
}

const userData = path.join(homedir(), "user-data");
const extensions = path.join(homedir(), "extensions");

/** @param {Record<string, unknown>} settings */
export function writeSettings(settings) {
  const quiet = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "security.workspace.trust.enabled": false,
    "editor.minimap.enabled": false,
    "editor.fontSize": 13,
    "files.autoSave": "off",
    "git.enabled": false,
  };
  // The browser keeps its own copy of the user's settings; the machine's are followed live.
  for (const [scope, values] of Object.entries({ User: quiet, Machine: settings })) {
    mkdirSync(path.join(userData, scope), { recursive: true });
    writeFileSync(path.join(userData, scope, "settings.json"), JSON.stringify(values));
  }
}

/** @param {string[]} packages */
async function startCodeServer(packages) {
  // conda-forge's wrapper script would leave its Node running when it is killed.
  const prefix = path.dirname(path.dirname(realpathSync(environment("CODE_SERVER"))));
  const node = path.join(prefix, "bin", "node");
  const args = [path.join(prefix, "share/code-server/out/node/entry.js"), "--user-data-dir", userData, "--extensions-dir", extensions];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync(node, [...args, ...packages.flatMap((file) => ["--install-extension", file])], { env });

  const serve = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const server = spawn(node, [...args, ...serve], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.pid && process.kill(-server.pid, "SIGKILL"));
  for await (const line of createInterface({ input: server.stdout })) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (address) {
      server.stdout.resume();
      return address[0];
    }
  }
  await once(server, "exit");
  throw new Error("code-server did not start");
}

export class Workbench {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string[]} packages the .vsix files to install */
  static async start(packages) {
    writeSettings({});
    const address = await startCodeServer(packages);
    const browser = await chromium.launch({ executablePath: environment("CHROMIUM"), args: ["--disable-gpu", "--disable-quic"] });
    const page = await browser.newPage({ viewport: { width: 1200, height: 640 }, permissions: ["clipboard-read", "clipboard-write"] });
    page.setDefaultTimeout(60_000);
    await page.goto(`${address}/?folder=${encodeURIComponent(process.cwd())}`);
    return new Workbench(page);
  }

  /**
   * Waits for a visible element that holds every one of the texts.
   * @param {string} selector
   * @param {(string | RegExp)[]} texts
   */
  async see(selector, ...texts) {
    const found = this.find(selector, ...texts);
    await found.waitFor();
    return found;
  }

  /**
   * @param {string} selector
   * @param {(string | RegExp)[]} texts
   */
  find(selector, ...texts) {
    return texts.reduce((all, hasText) => all.filter({ hasText }), this.page.locator(`${selector}:visible`)).first();
  }

  /**
   * Repeats gestures with ever more patience. A menu closes when anything takes
   * the focus, and shows only what was known when it opened.
   * @param {(timeout: number) => Promise<void>} gestures
   */
  async persist(gestures) {
    for (let attempt = 1; ; attempt++) {
      try {
        await gestures(2000 * attempt);
        return;
      } catch (error) {
        if (attempt === 7) {
          throw error;
        }
        await this.page.keyboard.press("Escape");
      }
    }
  }

  /**
   * Repeats a gesture until an element shows.
   * @param {() => Promise<void>} gesture
   * @param {string} selector
   * @param {(string | RegExp)[]} texts
   */
  async until(gesture, selector, ...texts) {
    await this.persist(async (timeout) => {
      await gesture();
      await this.find(selector, ...texts).waitFor({ timeout });
    });
  }

  /**
   * @param {string} query for the quick open box
   * @param {string[]} rows the text of the row to choose, and then of those in the menus that follow
   */
  async pick(query, ...rows) {
    await this.persist(async (timeout) => {
      await this.page.keyboard.press("F1");
      await this.find(".quick-input-box input").fill(query, { timeout });
      for (const row of rows) {
        await this.find(".quick-input-list .monaco-list-row", row).click({ timeout });
      }
    });
  }

  /** @param {string} title */
  async command(title) {
    await this.pick(`>${title}`, title);
  }

  /**
   * @param {string} title of the input box
   * @param {string} text
   */
  async answer(title, text) {
    await this.see(".quick-input-title", title);
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /**
   * @param {string} file
   * @param {number} line
   * @param {number} column
   */
  async goTo(file, line, column) {
    await this.pick(`${file}:${line}:${column}`, path.basename(file));
    await this.see(".statusbar-item", `Ln ${line},`);
  }

  /** @param {string[]} texts */
  async hover(...texts) {
    await this.until(() => this.command("Show or Focus Hover"), ".monaco-hover", ...texts);
  }

  /**
   * @param {string} menu the command that lists the action
   * @param {string} title
   */
  async act(menu, title) {
    const row = this.find(".action-widget .monaco-list-row", title);
    await this.persist(async (timeout) => {
      await this.command(menu);
      await row.waitFor({ timeout });
      await this.page.mouse.move(1, 1); // the menu ignores the mouse until it moves
      await row.hover({ force: true, timeout });
      await row.click({ timeout });
    });
  }

  /** @param {string} name */
  async screenshot(name) {
    if (process.env.SCREENSHOTS) {
      await this.page.waitForTimeout(2000); // for animations and colours
      await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
    }
  }

  async close() {
    await this.page.context().browser()?.close();
  }
}
