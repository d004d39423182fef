import * as vscode from "vscode";
import { ImpactView } from "./impact";
import { registerMcp } from "./mcp";
import { MemoryView } from "./memories";
import { fail, messageOf } from "./messages";
import { Meter } from "./meter";
import { Packs } from "./packs";
import type { Memory } from "./protocol";
import { here, Server, thisProject } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const meter = new Meter(server);
  const packs = new Packs(server);
  const impact = new ImpactView(server);
  const memories = new MemoryView(server);

  const commands: Record<string, (memory: Memory) => Promise<void> | void> = {
    assembleContext: () => packs.askAndAssemble(),
    copyContext: () => packs.askAndAssemble("clipboard"),
    reviewContext: () => packs.assemble({ ...thisProject(), diff: true }),
    copyPack: () => packs.copyPreview(),

    impact: () => impact.show(here()),
    impactOfSymbol: () => impact.askAndShow(),
    impactOfDiff: () => impact.show({ ...thisProject(), diff: true }),

    remember: () => memories.askAndRemember(),
    recall: () => memories.askAndRecall(),
    refreshMemories: () => memories.listAll(),
    confirm: (memory) => memories.revise("ctx.memoryConfirm", memory),
    reject: (memory) => memories.revise("ctx.memoryReject", memory),
    supersede: (memory) => memories.supersede(memory),
    forget: (memory) => memories.forget(memory),

    budgetStatus: () => meter.showStatus(),
    setBudget: () => meter.setBudget(),
    raiseBudget: () => meter.raiseBudget(),
    usageReport: () => meter.openReport(),

    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`ctx-lsp.${name}`, reportingErrors(run)));
  }
  server.interceptors = {
    "ctx.assembleContext": reportingErrors((request) => packs.assemble(request)),
    "ctx.impact": reportingErrors((request) => impact.show(request)),
    "ctx.remember": reportingErrors((request) => (request.text ? memories.remember(request) : memories.askAndRemember(request))),
    "ctx.recall": reportingErrors((request) => memories.recall(request)),
    "ctx.budgetStatus": reportingErrors(() => meter.showStatus()),
  };

  context.subscriptions.push(
    server.log,
    meter,
    impact,
    memories,
    vscode.workspace.registerTextDocumentContentProvider("ctx-lsp", packs),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("ctx-lsp.path")) {
        void server.restart();
      } else if (event.affectsConfiguration("ctx-lsp")) {
        void server.sendSettings();
      }
    }),
  );
  registerMcp(context);
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function reportingErrors<Argument>(run: (argument: Argument) => Promise<void> | void): (argument: Argument) => Promise<void> {
  return async (argument) => {
    try {
      await run(argument);
    } catch (error) {
      void fail(messageOf(error));
    }
  };
}
