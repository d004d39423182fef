// The parts of the server's requests and results that the extension uses.
import type { Range } from "vscode-languageclient";

/** A command's one argument: its operation's request, and where it starts from. */
export interface Request {
  uri?: string;
  range?: Range;
  [field: string]: unknown;
}

export interface Results {
  "ctx.assembleContext": Pack;
  "ctx.impact": Impact;
  "ctx.remember": unknown;
  "ctx.recall": { memories: Memory[] };
  "ctx.memoryList": { memories: Memory[] };
  "ctx.memoryConfirm": unknown;
  "ctx.memoryReject": unknown;
  "ctx.memoryForget": unknown;
  "ctx.budgetStatus": Reading;
  "ctx.budgetSet": { change: string };
  "ctx.budgetRaise": { change: string };
  "ctx.usageReport": { html: string };
}

export interface Pack {
  text: string;
  tokens: number;
  budget: number;
}

export interface SymbolRef {
  qualified: string;
  kind: string;
  path: string;
  line: number;
}

export interface Affected extends SymbolRef {
  id: number;
  via: number;
  relation: string;
  guessed: boolean;
  test: boolean;
}

export interface Impact {
  root: string;
  summary: string;
  changed: (SymbolRef & { id: number; status?: string })[];
  affected: Affected[];
  tests: SymbolRef[];
}

export interface Memory {
  id: string;
  text: string;
  kind: string;
  status: "active" | "proposed" | "superseded" | "rejected";
  time: string;
  author: string;
  anchors?: { path: string; symbol?: string; state?: string }[];
}

export interface Amount {
  tokens?: number;
  usd?: number;
}

export interface Reading {
  text: string;
  level: "ok" | "warning" | "over";
  budgets: { scope: string; limit: Amount; spent: Amount; used: number }[];
  breakdown: { agent: string; model: string; input: number; cache_write: number; output: number; cost_usd: number | null }[];
  agents: string[];
  problems?: string[];
}

export type MeterUpdate = Reading | { off: true } | { error: string };
