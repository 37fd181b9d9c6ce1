// The command that shows a module's requirements, in a read-only editor beside it.
import * as vscode from "vscode";
import { isServed, type Server } from "./server";

const REPORT = vscode.Uri.from({ scheme: "spv-lsp", path: "SPIR-V requirements" });

export function registerRequirements(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let text = "";

  async function show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!isServed(editor)) {
      void vscode.window.showInformationMessage("Open an MLIR file to see what its modules require.");
      return;
    }
    const report = await server.ask<{ text: string }>("spv-lsp/requirements", editor);
    if (!report?.text) {
      void vscode.window.showInformationMessage("There is no spirv.module here.");
      return;
    }
    text = report.text;
    changed.fire(REPORT);
    await vscode.window.showTextDocument(REPORT, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(REPORT.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => text,
    }),
    vscode.commands.registerCommand("spv-lsp.showRequirements", show),
    changed,
  );
}
