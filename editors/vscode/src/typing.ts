// What the helpers for typing share: the changes that the user makes to an MLIR file, and a way to add to them.
import * as vscode from "vscode";

export interface Typing {
  editor: vscode.TextEditor;
  changes: readonly vscode.TextDocumentContentChangeEvent[];
  /** The offset at which the first change ends. The editor's own selection is reported later than the change. */
  cursor: number;
}

/** Calls `follow` for each change to the MLIR file in the active editor, and `forget` when it loses track of them. */
export function onTyping(listener: { follow(typing: Typing): void; forget?(): void }): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => listener.forget?.()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: changes, reason }) => {
      const editor = vscode.window.activeTextEditor;
      const first = changes.at(-1); // they are listed from the end of the text to its start
      if (document !== editor?.document || document.languageId !== "mlir" || !first) {
        return;
      }
      if (reason === undefined) {
        listener.follow({ editor, changes, cursor: first.rangeOffset + first.text.length });
      } else {
        listener.forget?.(); // an undo or a redo
      }
    }),
  );
}

/** Edit as a part of the last keystroke, so that one undo takes back both. Nothing happens if the text has moved on. */
export function quietly(editor: vscode.TextEditor, build: (edit: vscode.TextEditorEdit) => void): Thenable<boolean> {
  return editor.edit(build, { undoStopBefore: false, undoStopAfter: false });
}
