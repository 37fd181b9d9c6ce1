// Where the user's LLVM tools are, and whether they may run.
import * as path from "node:path";
import * as vscode from "vscode";
import { configuredProgram } from "./executable";

/** The folder that the setting `toolsPath` names. Without one, the tools are those on PATH. */
export function toolsFolder(): string | undefined {
  const folder = configuredProgram("toolsPath");
  if (folder === undefined || path.isAbsolute(folder)) {
    return folder;
  }
  const workspace = vscode.workspace.workspaceFolders?.[0];
  return workspace && vscode.workspace.isTrusted ? path.join(workspace.uri.fsPath, folder) : undefined;
}

/** Whether the workspace is trusted. If not, the user is told what it takes to `action`, such as "run a test". */
export function mayRunTools(action: string): boolean {
  if (!vscode.workspace.isTrusted) {
    const manage = "Manage Workspace Trust";
    void vscode.window
      .showWarningMessage(`spv-lsp can ${action} only in a trusted workspace.`, manage)
      .then((choice) => {
        if (choice === manage) {
          void vscode.commands.executeCommand("workbench.trust.manage");
        }
      });
  }
  return vscode.workspace.isTrusted;
}
