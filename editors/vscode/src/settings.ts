import * as vscode from "vscode";

export const SECTION = "spv-lsp";

/** The settings that choose the program to run. */
export const PROGRAM_KEYS = ["python", "serverPath"] as const;
export type ProgramKey = (typeof PROGRAM_KEYS)[number];

const SERVER_KEYS = ["mlirVersion", "target", "dialect", "severity"];

/** The server's settings. One that the user has not set is null, which also withdraws a value sent earlier. */
export function serverSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(SECTION);
  const isSet = (key: string) => {
    const values = settings.inspect(key);
    return (values?.workspaceValue ?? values?.globalValue) !== undefined;
  };
  return Object.fromEntries(SERVER_KEYS.map((key) => [key, isSet(key) ? settings.get(key) : null]));
}
