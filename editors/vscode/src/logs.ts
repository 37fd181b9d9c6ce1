// A compiler's log: take a `.log` with MLIR's dumps for MLIR, and show what a pass changed as a diff.
import * as vscode from "vscode";

export const SHOW_CHANGES = "spv-lsp.showChanges";
const SCHEME = "spv-lsp-dump";
const BANNER = "// -----// IR Dump ";
const LINES_SEARCHED = 200;

export interface Changes {
  title: string;
  before: string;
  after: string;
}

const texts = new Map<string, string>(); // by URI, for as long as it is open
let shown = 0;

export async function showChanges({ title, before, after }: Changes): Promise<void> {
  shown += 1;
  const side = (name: string, text: string) => {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${String(shown)}/${name}.mlir` });
    texts.set(uri.toString(), text);
    return uri;
  };
  await vscode.commands.executeCommand("vscode.diff", side("before", before), side("after", after), title);
}

export function registerLogs(): vscode.Disposable {
  const recognised = new Set<string>(); // once each, so that the user can choose another language

  function recognise(document: vscode.TextDocument): void {
    const name = document.uri.toString();
    if (document.languageId !== "log" || recognised.has(name)) {
      return;
    }
    if (document.getText(new vscode.Range(0, 0, LINES_SEARCHED, 0)).includes(BANNER)) {
      recognised.add(name);
      void vscode.languages.setTextDocumentLanguage(document, "mlir");
    }
  }

  vscode.workspace.textDocuments.forEach(recognise);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(recognise),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      texts.delete(uri.toString());
      if (isClosed) {
        recognised.delete(uri.toString()); // a change of language comes here too, with the document still open
      }
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.toString()),
    }),
  );
}
