// The menu behind the status item: choose a preset, and add or remove devices.
import * as path from "node:path";
import * as vscode from "vscode";
import { reveal } from "./problems";
import { isServed, type Server } from "./server";
import { levelOf, SECTION } from "./settings";
import type { Status } from "./status";

type Key = "target" | "devices";

interface Choice extends vscode.QuickPickItem {
  act?: () => Thenable<unknown>;
}

/** The settings of one file, and the way to change them. */
class Scope {
  private readonly folder: vscode.Uri | undefined;

  constructor(
    private readonly file: vscode.Uri,
    readonly status: Status,
  ) {
    this.folder = vscode.workspace.getWorkspaceFolder(file)?.uri;
  }

  get devicePaths(): string[] {
    const value = vscode.workspace.getConfiguration(SECTION, this.file).get<unknown>("devices");
    return [value].flat().filter((entry): entry is string => typeof entry === "string");
  }

  /** Where the key is set already, else as close to the file as it can be. */
  private levelFor(key: string): vscode.ConfigurationTarget {
    const { Global, Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;
    const isUsable = this.folder && (key === "target" || vscode.workspace.isTrusted);
    return (
      levelOf(key, this.file) ?? (!isUsable ? Global : vscode.workspace.workspaceFile ? WorkspaceFolder : Workspace)
    );
  }

  /** A path in the workspace's own settings is relative, so that they can be committed. */
  spelling(device: vscode.Uri): string {
    const isShared = this.folder && this.levelFor("devices") !== vscode.ConfigurationTarget.Global;
    const relative = isShared ? path.relative(this.folder.fsPath, device.fsPath) : "..";
    const isInside = !relative.startsWith("..") && !path.isAbsolute(relative);
    return isInside ? relative.replaceAll(path.sep, "/") || "." : device.fsPath;
  }

  /** Whether a setting in VS Code would have no effect. */
  isOverridden(key: Key): boolean {
    return this.status.projectKeys.includes(key);
  }

  async set(key: Key, value: unknown): Promise<void> {
    await vscode.workspace.getConfiguration(SECTION, this.file).update(key, value, this.levelFor(key));
  }
}

/** Stands in for the choices that spv-lsp.toml would undo. */
function overridden(scope: Scope, key: Key): Choice {
  const file = scope.status.projectFile;
  return {
    label: `$(lock) spv-lsp.toml sets "${key}"`,
    description: "It wins over VS Code, so change it there",
    act: () => (file ? vscode.window.showTextDocument(vscode.Uri.parse(file)) : Promise.resolve()),
  };
}

/** In a label or a description, `$(name)` would make an icon. */
function plain(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

function problemChoices({ status }: Scope): Choice[] {
  return (status.problems ?? []).map((problem) => ({
    label: "$(warning) Go to the bad setting",
    detail: plain(problem.message),
    act: () => reveal(problem),
  }));
}

function heading(label: string): Choice {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

function presetChoices(scope: Scope): Choice[] {
  const { presets, preset } = scope.status;
  return [{ name: "", detail: "" }, ...presets].map(({ name, detail }) => ({
    label: `$(${name === (preset ?? "") ? "check" : "blank"}) ${name || "No preset"}`,
    description: detail,
    act: () => scope.set("target", name),
  }));
}

async function addDevices(scope: Scope, isFolder: boolean): Promise<void> {
  const chosen = await vscode.window.showOpenDialog({
    title: isFolder ? "A folder of device exports" : "An export of vulkaninfo --json or clinfo --json",
    canSelectFiles: !isFolder,
    canSelectFolders: isFolder,
    canSelectMany: true,
  });
  if (chosen?.length) {
    await scope.set("devices", [...new Set([...scope.devicePaths, ...chosen.map((uri) => scope.spelling(uri))])]);
  }
}

function deviceChoices(scope: Scope): Choice[] {
  const paths = scope.devicePaths;
  return [
    ...paths.map((removed) => ({
      label: `$(remove) Remove ${plain(removed)}`,
      act: () =>
        scope.set(
          "devices",
          paths.filter((other) => other !== removed),
        ),
    })),
    { label: "$(add) Add a device's file…", description: "vulkaninfo or clinfo", act: () => addDevices(scope, false) },
    { label: "$(add) Add a folder of devices…", act: () => addDevices(scope, true) },
  ];
}

export async function pickTarget(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const status = isServed(editor) ? await server.ask<Status>("spv-lsp/status", editor) : null;
  if (!editor || !status) {
    void vscode.window.showInformationMessage("Open an MLIR file to choose what it is checked against.");
    return;
  }
  const scope = new Scope(editor.document.uri, status);
  const requirements: Choice = {
    label: "$(list-unordered) Show the module's requirements",
    description: status.runsOn ?? "",
    act: () => vscode.commands.executeCommand("spv-lsp.showRequirements"),
  };
  const choices = [
    ...problemChoices(scope),
    requirements,
    heading(`devices: ${String(status.devices.length)} in use`),
    ...(scope.isOverridden("devices") ? [overridden(scope, "devices")] : deviceChoices(scope)),
    heading("preset, for code that names no target"),
    ...(scope.isOverridden("target") ? [overridden(scope, "target")] : presetChoices(scope)),
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "What is this code checked against?" });
  await choice?.act?.();
}
