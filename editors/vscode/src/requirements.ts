// The command that shows a module's requirements, in a read-only editor that follows the edits and the cursor.
import * as vscode from "vscode";
import { isServed, type Server } from "./server";

const REPORT = vscode.Uri.from({ scheme: "spv-lsp", path: "SPIR-V requirements" });
const NO_MODULE = "There is no spirv.module or gpu.module in this file.";
const DELAY_MS = 150;

function isOpen(): boolean {
  return vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === REPORT.scheme),
  );
}

export function registerRequirements(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let source: vscode.TextEditor | undefined; // the MLIR editor that was active last
  let clicked: vscode.Position | undefined; // the place of a lens, which counts until the cursor moves
  let text = "";
  let timer: NodeJS.Timeout | undefined;

  async function load(editor: vscode.TextEditor): Promise<void> {
    const report = await server.ask<{ text: string }>("spv-lsp/requirements", editor, clicked);
    const next = report?.text === "" ? NO_MODULE : (report?.text ?? text);
    if (editor === source && next !== text) {
      text = next;
      changed.fire(REPORT);
    }
  }

  async function show(position?: unknown): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!isServed(editor)) {
      void vscode.window.showInformationMessage("Open an MLIR file to see what its modules require.");
      return;
    }
    clicked = position instanceof vscode.Position ? position : undefined;
    await load((source = editor));
    await vscode.window.showTextDocument(REPORT, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  function follow(): void {
    const editor = vscode.window.activeTextEditor;
    if (isServed(editor) && editor !== source) {
      [source, clicked] = [editor, undefined];
    }
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (source && isOpen() && server.state === "running") {
        load(source).catch(() => undefined); // the server is stopping, and its next start brings another update
      }
    }, DELAY_MS);
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(REPORT.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => text,
    }),
    vscode.commands.registerCommand("spv-lsp.showRequirements", show),
    server.onDidChange(follow),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      clicked = textEditor === source ? undefined : clicked;
      follow();
    }),
    vscode.workspace.onDidChangeTextDocument(follow),
    vscode.languages.onDidChangeDiagnostics(follow), // as after a change to spv-lsp.toml
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
    changed,
  );
}
