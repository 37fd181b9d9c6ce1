// The status bar item: the target at the cursor, and the MLIR release that the file is read as.
import * as vscode from "vscode";
import { isServed, type Server } from "./server";

const DELAY_MS = 150;
const REQUIREMENTS = "spv-lsp.showRequirements";

interface Status {
  release: number;
  pinned: boolean;
  target: { label: string; detail: string } | null;
}

type Look = Pick<vscode.StatusBarItem, "text" | "tooltip" | "command">;

const STARTING: Look = { text: "$(loading~spin) spv-lsp", tooltip: "Starting", command: "spv-lsp.showLog" };
const RUNNING: Look = { text: "$(chip) spv-lsp", tooltip: "Click to see the log.", command: "spv-lsp.showLog" };
const STOPPED: Look = {
  text: "$(error) spv-lsp",
  tooltip: "The server is not running. Click to see its log.",
  command: "spv-lsp.showLog",
};

function describe({ release, pinned, target }: Status): Look {
  const mlir = `MLIR ${String(release)}`;
  return {
    text: `$(chip) ${target?.label ?? "No target"} · ${mlir}`,
    tooltip: [
      target?.detail ?? "No target here. Add a spirv.target_env, or set spv-lsp.target.",
      pinned ? `${mlir}, pinned.` : `${mlir}, detected. Set spv-lsp.mlirVersion to pin a release.`,
      "Click to see what the module requires.",
    ].join("\n\n"),
    command: REQUIREMENTS,
  };
}

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 101);
  item.name = "SPIR-V Target";
  let timer: NodeJS.Timeout | undefined;
  let latest = 0;

  async function look(): Promise<Look | null> {
    const editor = vscode.window.activeTextEditor;
    if (!isServed(editor)) {
      return null;
    }
    if (server.state !== "running") {
      return server.state === "starting" ? STARTING : STOPPED;
    }
    const status = await server.ask<Status>("spv-lsp/status", editor);
    return status && describe(status);
  }

  async function update(): Promise<void> {
    const turn = ++latest;
    // A request that an edit overtook fails. The last answer stays until that edit's diagnostics bring the next update.
    const next = await look().catch(() => (item.command === REQUIREMENTS ? undefined : RUNNING));
    if (turn !== latest || next === undefined) {
      return;
    }
    if (next) {
      Object.assign(item, next).show();
    } else {
      item.hide();
    }
  }

  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void update(), DELAY_MS);
  }

  return vscode.Disposable.from(
    server.onDidChange(schedule),
    vscode.window.onDidChangeActiveTextEditor(schedule),
    vscode.window.onDidChangeTextEditorSelection(schedule),
    vscode.workspace.onDidOpenTextDocument(schedule), // also a change of language
    vscode.languages.onDidChangeDiagnostics(schedule),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
    item,
  );
}
