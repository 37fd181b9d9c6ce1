// The command "Lower": run the user's mlir-opt, show the SPIR-V beside the source, and tie their lines together.
import * as vscode from "vscode";
import type { Diagnostic } from "vscode-languageclient/node";
import { configuredProgram } from "./executable";
import { isServed, type Server } from "./server";
import { SECTION } from "./settings";
import { mayRunTools, toolsFolder } from "./tools";

const SCHEME = "spv-lsp-lowered";

interface Answer {
  version: number;
  text: string;
  origins: (number | null)[]; // for each line of the text, that of the source
  diagnostics: Diagnostic[];
  remark: string;
}

interface Result {
  source: vscode.Uri;
  text: string;
  origins: (number | null)[]; // empty once the source has changed
}

function resultUri(source: vscode.Uri): vscode.Uri {
  const path = source.path.replace(/(\.mlir)?$/, ".spirv.mlir");
  return vscode.Uri.from({ scheme: SCHEME, path, query: source.toString() });
}

function compiler(): object {
  const seconds = vscode.workspace.getConfiguration(SECTION).get<number>("lowerTimeout");
  return { program: configuredProgram("mlirOpt"), tools: toolsFolder(), seconds };
}

function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri.toString());
}

export function registerLowering(server: Server): vscode.Disposable {
  const results = new Map<string, Result>(); // by the URI of the result
  const runs = new Map<string, { run: vscode.CancellationTokenSource; opensResult: boolean }>(); // likewise
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const findings = vscode.languages.createDiagnosticCollection("spv-lsp lowering");
  const highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });

  /** A newer run of the same file takes the place of one that is still going, and opens the result if that would have. */
  async function lower(document: vscode.TextDocument, isAskedFor: boolean): Promise<void> {
    const uri = resultUri(document.uri);
    const [key, run] = [uri.toString(), new vscode.CancellationTokenSource()];
    const earlier = runs.get(key);
    const opensResult = isAskedFor || earlier?.opensResult === true;
    earlier?.run.cancel();
    runs.set(key, { run, opensResult });
    try {
      const answer = await server.execute<Answer>("spv-lsp.runCompiler", document, compiler(), run.token);
      if (run.token.isCancellationRequested) {
        return;
      }
      const isCurrent = answer.version === document.version;
      findings.set(document.uri, isCurrent ? await server.diagnosticsFrom(answer.diagnostics) : []);
      const text = answer.text || "// The compiler failed. Its errors are marked in the source.\n";
      results.set(key, { source: document.uri, text, origins: isCurrent ? answer.origins : [] });
      changed.fire(uri);
      if (opensResult && answer.text) {
        const viewColumn = editorsOf(uri)[0]?.viewColumn ?? vscode.ViewColumn.Beside;
        await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: false });
      } else if (opensResult) {
        void vscode.window.showErrorMessage("spv-lsp: the compiler failed. Its errors are marked in the source.");
      }
      if (opensResult && answer.remark) {
        void vscode.window.showInformationMessage(`spv-lsp: ${answer.remark}`);
      }
    } catch (error) {
      if (!run.token.isCancellationRequested) {
        findings.delete(document.uri);
        void vscode.window.showErrorMessage(`spv-lsp: ${error instanceof Error ? error.message : String(error)}`);
      }
    } finally {
      if (runs.get(key)?.run === run) {
        runs.delete(key);
      }
    }
  }

  /** A lens gives its document's URI. */
  async function lowerOnRequest(clicked?: unknown): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const shown = editor && results.get(editor.document.uri.toString());
    const uri = typeof clicked === "string" ? vscode.Uri.parse(clicked) : shown?.source;
    const document = uri ? await vscode.workspace.openTextDocument(uri) : isServed(editor) && editor.document;
    if (!document) {
      void vscode.window.showInformationMessage("Open an MLIR file to lower it.");
    } else if (mayRunTools("run your compiler")) {
      await lower(document, true);
    }
  }

  function showMatchingLines({ textEditor, selections }: vscode.TextEditorSelectionChangeEvent): void {
    const { uri } = textEditor.document;
    const isResult = uri.scheme === SCHEME;
    const result = results.get((isResult ? uri : resultUri(uri)).toString());
    const line = selections[0]?.active.line;
    if (!result || line === undefined || textEditor !== vscode.window.activeTextEditor) {
      return;
    }
    const lines = isResult
      ? [result.origins[line] ?? []].flat()
      : result.origins.flatMap((origin, row) => (origin === line ? [row] : []));
    const ranges = lines.map((row) => new vscode.Range(row, 0, row, 0));
    textEditor.setDecorations(highlight, []);
    for (const other of editorsOf(isResult ? result.source : resultUri(uri))) {
      other.setDecorations(highlight, ranges);
      if (ranges[0]) {
        other.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
    }
  }

  /** Lines may have moved, and a finding may be mended. */
  function forget(source: vscode.Uri): void {
    const result = results.get(resultUri(source).toString());
    if (result) {
      result.origins = [];
      findings.delete(source);
      for (const editor of [...editorsOf(source), ...editorsOf(resultUri(source))]) {
        editor.setDecorations(highlight, []);
      }
    }
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => results.get(uri.toString())?.text ?? "// Run Lower on the source again.\n",
    }),
    vscode.commands.registerCommand("spv-lsp.lower", lowerOnRequest),
    vscode.workspace.onDidSaveTextDocument(async (document) => {
      const isOn = vscode.workspace.getConfiguration(SECTION).get<boolean>("lowerOnSave");
      const hasKernel = () => /\bgpu\.(module|launch)\b/.test(document.getText());
      if (isOn && vscode.workspace.isTrusted && document.languageId === "mlir" && hasKernel()) {
        await lower(document, false);
      }
    }),
    vscode.window.onDidChangeTextEditorSelection(showMatchingLines),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length) {
        forget(document.uri);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      forget(uri);
      runs.get(resultUri(uri).toString())?.run.cancel();
    }),
    findings,
    highlight,
    changed,
  );
}
