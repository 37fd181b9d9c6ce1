// Makes the places of a snippet take what people type into them.
import * as vscode from "vscode";
import { quietly, type Typing } from "./typing";

const KEEP_WORD = "spv-lsp.keepWord";
const NEXT_PLACE = { title: "Go to the next place", command: "jumpToNextSnippetPlaceholder" };
const RESULTS = /^\$\{1:%.*? = /;
const MAY_BE_WHOLE = /(\^[\w$.-]+|\b[su]?i[24])$/;
const DOUBLED_SIGIL = /^(?:[^"/<]|"[^"]*")*?(?<!\S)(?=%%|@@)/; // not in a string, a comment or an attribute

/** Fit the server's suggestions to VS Code's snippets. */
export function adapt(item: vscode.CompletionItem): void {
  const snippet = item.insertText instanceof vscode.SnippetString ? item.insertText : undefined;
  if (snippet?.value.includes("${")) {
    // With the `%` before the place, `sum` gives `%sum`. So does `%sum`: see `dropDoubledSigil`.
    snippet.value = snippet.value.replace(RESULTS, (results) => results.replace(/(\$\{\d+:)%/g, "%$1"));
  } else {
    // An open list takes the Tab key. This way Tab still leaves the place, whether or not the list came in time.
    item.command = NEXT_PLACE;
  }
}

/** A place for a new name has its `%` or `@` before it, and people type that too. Linked places change several lines. */
export function dropDoubledSigil({ editor, changes }: Typing): void {
  if (!changes.every(({ range, text }) => range.isSingleLine && !text.includes("\n"))) {
    return; // lines have moved, so this is no typing of a name
  }
  const lines = new Set(changes.map(({ range }) => range.start.line));
  const sigils = [...lines].flatMap((line) => {
    const column = DOUBLED_SIGIL.exec(editor.document.lineAt(line).text)?.[0].length;
    return column === undefined ? [] : [new vscode.Range(line, column, line, column + 1)];
  });
  if (sigils.length) {
    void quietly(editor, (edit) => {
      for (const sigil of sigils) {
        edit.delete(sigil);
      }
    });
  }
}

/**
 * Some words are whole although the list lacks them: a block that is not written yet, and `i4`. Tab must not turn
 * `^loop` into `^loop_header`. While this context key is set, the key bindings in package.json make Tab leave a
 * snippet's place as it is, until Down chooses from the list.
 */
export function noteWholeWord({ editor, cursor }: Typing): void {
  const { line, character } = editor.document.positionAt(cursor);
  const before = editor.document.lineAt(line).text.slice(Math.max(0, character - 200), character);
  void vscode.commands.executeCommand("setContext", KEEP_WORD, MAY_BE_WHOLE.test(before));
}

export async function chooseSuggestion(): Promise<void> {
  await vscode.commands.executeCommand("setContext", KEEP_WORD, false);
  await vscode.commands.executeCommand("selectNextSuggestion");
}
