// Makes the places of a snippet take what people type into them. The keys are bound in package.json:
//
// - Tab with a list open accepts a suggestion, and does nothing else. Tab with no list open goes to the next place.
// - Enter accepts only a suggestion that the arrow keys have chosen. Otherwise it ends the snippet and the line.
import * as vscode from "vscode";
import { quietly, type Typing } from "./typing";

const CHOSEN = "spv-lsp.suggestionChosen";
const KEEP_WORD = "spv-lsp.keepWord";
const RESULTS = /^\$\{1:%.*? = /;
const BLOCK_OR_NARROW_TYPE = /(\^[\w$.-]+|\b[su]?i[24])$/;
const SYMBOL = /@[\w$.]+$/;
// Each matches a line up to a text that typing has made surplus, and captures that text.
const SURPLUS = [
  /^(?:[^"/<]|"[^"]*")*?(?<!\S)([%@])(?=\1)/, // people type the sigil that stands before the place already
  /^[^"/]*(?:[cC]onstant|=) (?:true|false)( : type)\b/, // a boolean has no type after it
];

let offeredSymbols: string[] = [];
let lineBeforeCursor = "";
let hasChosen = false;

/** Fit the server's suggestions to VS Code's snippets. */
export function adapt(items: vscode.CompletionItem[]): void {
  for (const { insertText } of items) {
    if (insertText instanceof vscode.SnippetString) {
      // With the `%` before the place, `sum` gives `%sum`. So does `%sum`: see SURPLUS.
      insertText.value = insertText.value.replace(RESULTS, (results) => results.replace(/(\$\{\d+:)%/g, "%$1"));
    }
  }
  const labels = items.map(({ label }) => (typeof label === "string" ? label : label.label));
  offeredSymbols = labels.filter((label) => label.startsWith("@"));
  noteWholeWord();
}

export function followTyping(typing: Typing): void {
  const { document } = typing.editor;
  const { line, character } = document.positionAt(typing.cursor);
  lineBeforeCursor = document.lineAt(line).text.slice(Math.max(0, character - 200), character);
  noteWholeWord();
  if (hasChosen) {
    hasChosen = false;
    void vscode.commands.executeCommand("setContext", CHOSEN, false);
  }
  dropSurplus(typing);
}

/** The arrow keys set CHOSEN themselves, at once. We hear of keys late, and only typing after theirs may clear it. */
export function noteChoice(): void {
  hasChosen = true;
}

/**
 * Some words are whole although the list lacks them: `i4`, and a block or a function that is not written yet. Tab in a
 * snippet must not turn `^loop` into `^loop_header`, so it only closes the list. `@hel` is no such word if the list has
 * `@helper`, since it stops in the middle of a word.
 */
function noteWholeWord(): void {
  const symbol = SYMBOL.exec(lineBeforeCursor)?.[0];
  const isCutShort = (typed: string) =>
    offeredSymbols.some((name) => name.startsWith(typed) && /[a-z]/.test(name.charAt(typed.length)));
  const isWhole = symbol === undefined ? BLOCK_OR_NARROW_TYPE.test(lineBeforeCursor) : !isCutShort(symbol);
  void vscode.commands.executeCommand("setContext", KEEP_WORD, isWhole);
}

/** Linked places change several lines at once. An edit is refused if another key came first, which brings us here again. */
function dropSurplus({ editor, changes }: Typing): void {
  const movesLines = changes.some(({ range, text }) => !range.isSingleLine || text.includes("\n"));
  if (movesLines && changes.length > 1) {
    return;
  }
  const lines = new Set(changes.map(({ range }) => range.start.line));
  const ranges = [...lines].flatMap((line) =>
    SURPLUS.flatMap((pattern) => {
      const [upToEnd, surplus] = pattern.exec(editor.document.lineAt(line).text) ?? [];
      return upToEnd && surplus ? [new vscode.Range(line, upToEnd.length - surplus.length, line, upToEnd.length)] : [];
    }),
  );
  if (ranges.length) {
    void quietly(editor, (edit) => {
      for (const range of ranges) {
        edit.delete(range);
      }
    });
  }
}
