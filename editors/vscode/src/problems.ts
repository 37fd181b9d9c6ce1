// Bad settings. The server underlines those in spv-lsp.toml; those in VS Code's own files are underlined here.
import * as vscode from "vscode";
import type { Server, SettingProblem } from "./server";
import { levelOf, SECTION } from "./settings";

const USER_SETTINGS = /\/(User|Machine|profiles\/[^/]+)\/settings\.json$/;
// In the Problems view, this stands for the user's own settings while their file is not open, as in the Settings UI.
const CLOSED_SETTINGS = vscode.Uri.from({ scheme: "spv-lsp-settings", path: "User Settings" });

/** The file of the workspace that holds a bad setting; undefined if it is one of the user's own settings. */
function workspaceFile({ key, folder }: SettingProblem): vscode.Uri | undefined {
  const scope = folder ? vscode.Uri.parse(folder) : undefined;
  const level = levelOf(key[0] ?? "", scope);
  if (level === vscode.ConfigurationTarget.Workspace && vscode.workspace.workspaceFile) {
    return vscode.workspace.workspaceFile;
  }
  const root = scope ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  const isOwn = level === undefined || level === vscode.ConfigurationTarget.Global;
  return root && !isOwn ? vscode.Uri.joinPath(root, ".vscode", "settings.json") : undefined;
}

/** Of a key such as ["severity", "unused-capability"], the last part that the file spells out. */
function rangeOfKey(document: vscode.TextDocument, key: string[]): vscode.Range | undefined {
  const text = document.getText().replace(/^\s*\/\/.*/gm, (comment) => " ".repeat(comment.length));
  let range: vscode.Range | undefined;
  let offset = 0;
  for (const [depth, part] of key.entries()) {
    const quoted = JSON.stringify(depth ? part : `${SECTION}.${part}`);
    offset = text.indexOf(quoted, offset);
    if (offset < 0) {
      break;
    }
    range = new vscode.Range(document.positionAt(offset), document.positionAt(offset + quoted.length));
  }
  return range;
}

/** No API gives the path of the user's own settings, so they are found only while they are open. */
async function locate(problem: SettingProblem): Promise<vscode.Location[]> {
  const file = workspaceFile(problem);
  const documents = file
    ? await vscode.workspace.openTextDocument(file).then(
        (document) => [document],
        () => [],
      )
    : vscode.workspace.textDocuments.filter(({ uri }) => USER_SETTINGS.test(uri.path));
  return documents.flatMap((document) => {
    const range = rangeOfKey(document, problem.key);
    return range ? [new vscode.Location(document.uri, range)] : [];
  });
}

/** Put the cursor on a bad setting. */
export async function reveal(problem: SettingProblem): Promise<void> {
  if (problem.location) {
    const { line, character } = problem.location.range.start;
    const selection = new vscode.Range(line, character, line, character);
    await vscode.window.showTextDocument(vscode.Uri.parse(problem.location.uri), { selection });
    return;
  }
  const [found] = await locate(problem);
  if (found) {
    await vscode.window.showTextDocument(found.uri, { selection: found.range });
  } else {
    await vscode.commands.executeCommand("workbench.action.openSettings", [SECTION, problem.key[0]].join("."));
  }
}

export function underlineProblems(server: Server): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("spv-lsp settings");
  const closedChanged = new vscode.EventEmitter<vscode.Uri>();
  let closedText = "";
  let latest = 0;

  async function update(): Promise<void> {
    const turn = ++latest;
    const closed: string[] = [];
    const entries = new Map<string, [vscode.Uri, vscode.Diagnostic[]]>(); // folders can share one mistake
    for (const problem of server.problems.filter(({ location }) => !location)) {
      const places = await locate(problem);
      if (!places.length) {
        places.push(new vscode.Location(CLOSED_SETTINGS, new vscode.Range(closed.length, 0, closed.length, 1000)));
        closed.push(problem.message);
      }
      for (const { uri, range } of places) {
        const severity = problem === server.failure ? "Error" : "Warning";
        const diagnostic = new vscode.Diagnostic(range, problem.message, vscode.DiagnosticSeverity[severity]);
        Object.assign(diagnostic, { source: SECTION, code: "bad-setting" });
        entries.set(`${uri.toString()} ${problem.message}`, [uri, [diagnostic]]);
      }
    }
    if (turn === latest) {
      closedText = closed.join("\n");
      closedChanged.fire(CLOSED_SETTINGS);
      collection.clear();
      collection.set([...entries.values()]);
    }
  }

  function updateIfSettings({ uri }: vscode.TextDocument): void {
    if (server.problems.length && /(\/settings\.json|\.code-workspace)$/.test(uri.path)) {
      void update();
    }
  }

  return vscode.Disposable.from(
    collection,
    closedChanged,
    vscode.workspace.registerTextDocumentContentProvider(CLOSED_SETTINGS.scheme, {
      onDidChange: closedChanged.event,
      provideTextDocumentContent: () => closedText,
    }),
    server.onDidChange(update),
    vscode.workspace.onDidOpenTextDocument(updateIfSettings),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      updateIfSettings(document);
    }),
  );
}
