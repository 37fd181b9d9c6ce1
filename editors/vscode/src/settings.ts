import * as vscode from "vscode";

export const SECTION = "spv-lsp";

/** The settings that choose the program to run. */
export const PROGRAM_KEYS = ["python", "serverPath"] as const;
export type ProgramKey = (typeof PROGRAM_KEYS)[number];

const SERVER_KEYS = ["mlirVersion", "target", "pipeline", "devices", "dialect", "severity"];

/** The narrowest level at which the user has set a key, for the files of a folder or else for the window. */
export function levelOf(key: string, folder?: vscode.Uri): vscode.ConfigurationTarget | undefined {
  const values = vscode.workspace.getConfiguration(SECTION, folder).inspect(key);
  if (values?.workspaceFolderValue !== undefined && vscode.workspace.workspaceFile) {
    return vscode.ConfigurationTarget.WorkspaceFolder;
  }
  if (values?.workspaceValue !== undefined) {
    return vscode.ConfigurationTarget.Workspace;
  }
  return values?.globalValue === undefined ? undefined : vscode.ConfigurationTarget.Global;
}

/** The server's settings. One that the user has not set is null, which also withdraws a value sent earlier. */
export function serverSettings(folder?: vscode.Uri): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(SECTION, folder);
  return Object.fromEntries(SERVER_KEYS.map((key) => [key, levelOf(key, folder) ? settings.get(key) : null]));
}
