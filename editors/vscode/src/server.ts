import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { fail, messageOf } from "./messages";
import { findProgram } from "./program";
import type { MeterUpdate, Request, Results } from "./protocol";

/** Handlers for the commands of code actions and lenses, whose results the extension shows itself. */
export type Interceptors = Partial<Record<string, (request: Request) => Promise<void>>>;

/** The server starts again after a crash, unless it has crashed this often in this long. */
const crashLimit = { count: 3, milliseconds: 60_000 };

const meterCapability: lsp.StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = { ctxMeter: true };
  },
  initialize: () => undefined,
  clear: () => undefined,
  getState: () => ({ kind: "static" }),
};

/** The library would answer one crash with several notifications of its own, none saying what to do. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The ctx-lsp process and the connection to it. */
export class Server {
  readonly log = vscode.window.createOutputChannel("ctx-lsp");
  private readonly meterUpdates = new vscode.EventEmitter<MeterUpdate>();
  readonly onMeter = this.meterUpdates.event;
  interceptors: Interceptors = {};

  private client: lsp.LanguageClient | undefined;
  private starting = Promise.resolve();
  private crashes: number[] = [];

  constructor(private readonly context: vscode.ExtensionContext) {}

  restart(): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      this.crashes = [];
      try {
        this.client = this.createClient(findProgram(this.context));
        // The library may resolve this although the process has died, so its state is what counts.
        await this.client.start().catch((error: unknown) => this.log.appendLine(messageOf(error)));
        if (!this.client.isRunning()) {
          throw new Error("the server did not start. Its log may say why.");
        }
      } catch (error) {
        this.client = undefined;
        this.reportDown(messageOf(error));
      }
    });
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.appendLine(messageOf(error)));
  }

  async execute<Command extends keyof Results>(
    command: Command,
    request: Request,
    token = new vscode.CancellationTokenSource().token,
  ): Promise<Results[Command]> {
    await this.starting;
    if (!this.client?.isRunning()) {
      throw new Error('the server is not running. Run "ctx-lsp: Restart the Server".');
    }
    return this.client.sendRequest(lsp.ExecuteCommandRequest.method, { command, arguments: [request] }, token);
  }

  async sendSettings(): Promise<void> {
    await this.starting;
    if (this.client?.isRunning()) {
      const settings = vscode.workspace.getConfiguration("ctx-lsp");
      await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
    }
  }

  private createClient(program: string): lsp.LanguageClient {
    const client = new QuietClient(
      "ctx-lsp",
      { command: program, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: () => vscode.workspace.getConfiguration("ctx-lsp"),
        initializationFailedHandler: () => false,
        errorHandler: { error: () => ({ action: lsp.ErrorAction.Continue }), closed: () => this.crashed() },
        middleware: {
          executeCommand: (command, args, next) => {
            const intercept = this.interceptors[command];
            const { show, ...request } = (args[0] ?? {}) as Request;
            return intercept && show ? intercept(request) : (next(command, args) as unknown);
          },
        },
      },
    );
    client.registerFeature(meterCapability);
    client.onNotification("ctx/meter", (update: MeterUpdate) => this.meterUpdates.fire(update));
    return client;
  }

  private crashed(): lsp.CloseHandlerResult {
    if (this.client?.initializeResult === undefined) {
      return { action: lsp.CloseAction.DoNotRestart, handled: true }; // it never started, which restart reports
    }
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashLimit.milliseconds), now];
    if (this.crashes.length < crashLimit.count) {
      return { action: lsp.CloseAction.Restart, handled: true };
    }
    this.reportDown("the server keeps stopping. Its log may say why.");
    return { action: lsp.CloseAction.DoNotRestart, handled: true };
  }

  private reportDown(reason: string): void {
    this.meterUpdates.fire({ error: reason });
    void fail(reason, {
      Restart: ["ctx-lsp.restart"],
      "Show Log": ["ctx-lsp.showLog"],
      "Open Setting": ["workbench.action.openSettings", "ctx-lsp.path"],
    });
  }
}

/** The active file and the selection in it, where there is one. */
export function here(): Request {
  const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (candidate) => candidate?.document.uri.scheme === "file",
  );
  if (!editor) {
    return {};
  }
  const { start, end } = editor.selection;
  return { uri: editor.document.uri.toString(), range: lsp.Range.create(start.line, start.character, end.line, end.character) };
}

/** The project of the active file, with no place in it. */
export function thisProject(): Request {
  return { uri: here().uri };
}
