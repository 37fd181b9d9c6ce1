// Lets a typed closing bracket take the place of the one that VS Code added by itself.
//
// VS Code does that only while the pair is on one line. After `{` and Enter, whoever goes on to type the `}` would
// get two. And it takes the `>` of `affine_map<(d) -> (d)>` for the end of the pair.
import * as vscode from "vscode";
import { quietly, type Typing } from "./typing";

const CLOSER_OF: Record<string, string | undefined> = { "{": "}", "[": "]", "(": ")", "<": ">" };
const NOT_BRACKETS = /"(?:[^"\\\n]|\\.)*"|\/\/.*|->|>=|<=/g;

/** The offsets of a bracket that the user typed, and of the partner that VS Code added. */
interface Pair {
  open: number;
  close: number;
  isSurplus: boolean; // the user has typed the partner too
  typedAt?: number; // and where, until the next change
}

function slice(document: vscode.TextDocument, start: number, end: number): string {
  return document.getText(new vscode.Range(document.positionAt(start), document.positionAt(end)));
}

/** The white space before a character that is the first on its line. */
function indentationBefore(document: vscode.TextDocument, offset: number | undefined): vscode.Range | undefined {
  const { line, character } = document.positionAt(offset ?? 0);
  const isFirst = offset !== undefined && document.lineAt(line).firstNonWhitespaceCharacterIndex === character;
  return isFirst ? new vscode.Range(line, 0, line, character) : undefined;
}

/** Whether a text that starts with a bracket also closes it. */
function isClosed(text: string): boolean {
  const code = text.replace(NOT_BRACKETS, "");
  const opener = text.charAt(0);
  return code.split(opener).length === code.split(CLOSER_OF[opener] ?? "").length;
}

/** Where a pair is after a change. It is forgotten once a bracket is replaced, or the user types beyond it. */
function moved(pair: Pair, change: vscode.TextDocumentContentChangeEvent): Pair[] {
  const [start, end] = [change.rangeOffset, change.rangeOffset + change.rangeLength];
  const growth = change.text.length - change.rangeLength;
  if (end <= pair.open) {
    return [{ ...pair, open: pair.open + growth, close: pair.close + growth }];
  }
  if (start > pair.open && end <= pair.close) {
    return [{ ...pair, close: pair.close + growth }];
  }
  return start > pair.close && (pair.isSurplus || !change.text) ? [pair] : [];
}

export class Closers {
  private pairs: Pair[] = []; // the innermost first

  forget(): void {
    this.pairs = [];
  }

  follow({ editor, changes, cursor }: Typing): void {
    const { document } = editor;
    const text = changes.length === 1 ? (changes[0]?.text.trimStart() ?? "") : "";
    const innermost = this.pairs[0];
    if (text === ">" && innermost?.close === cursor - 2 && slice(document, cursor - 3, cursor) === "->>") {
      // Our own edit for an arrow, from below: the new `>` closes the pair now.
      for (const pair of this.pairs) {
        pair.close += 1;
      }
      return;
    }
    for (const change of changes) {
      this.pairs = this.pairs.flatMap((pair) => moved({ ...pair, typedAt: undefined }, change));
    }
    const pair = this.pairs.find(({ isSurplus }) => !isSurplus);
    const [closer, opener] = changes;
    if (text.length === 2 && CLOSER_OF[text.charAt(0)] === text.charAt(1)) {
      this.pairs.unshift({ open: cursor - 2, close: cursor - 1, isSurplus: false });
    } else if (changes.length === 2 && closer && opener && CLOSER_OF[opener.text] === closer.text) {
      // A bracket typed over a selection, such as a snippet's place, surrounds it.
      this.pairs.unshift({ open: opener.rangeOffset, close: closer.rangeOffset + 1, isSurplus: false });
    } else if (pair && text === slice(document, pair.close, pair.close + 1)) {
      pair.isSurplus = this.isNext(document, cursor, pair) && isClosed(slice(document, pair.open, cursor));
      pair.typedAt = cursor - 1;
    } else if (text === "-" && pair?.close === cursor && /^<.*\)\s*->$/s.test(slice(document, pair.open, cursor + 1))) {
      // The `>` at the cursor is about to become the head of an arrow, so the pair gets another.
      void quietly(editor, (edit) => {
        edit.insert(document.positionAt(cursor + 1), ">");
      });
    }
    this.removeSurplus(editor, cursor);
  }

  /** Whether only white space, and brackets that are about to be removed, lie between the cursor and a closer. */
  private isNext(document: vscode.TextDocument, cursor: number, pair: Pair): boolean {
    const leaving = this.pairs.filter(({ isSurplus, close }) => isSurplus && cursor <= close && close < pair.close);
    return slice(document, cursor, pair.close).replace(/\s/g, "").length === leaving.length;
  }

  /** An edit is refused if another key came first. That key's change then brings us here again. */
  private removeSurplus(editor: vscode.TextEditor, cursor: number): void {
    const { document } = editor;
    const surplus = this.pairs.filter(({ isSurplus }) => isSurplus);
    if (surplus.length) {
      void quietly(editor, (edit) => {
        for (const { close, typedAt } of surplus) {
          // VS Code guesses the indentation of a typed bracket, but knew that of its own.
          const [guessed, known] = [typedAt, close].map((offset) => indentationBefore(document, offset));
          if (guessed && known) {
            edit.replace(guessed, document.getText(known));
          }
          const before = slice(document, Math.min(cursor, close), close);
          const start = close - (before.length - before.trimEnd().length);
          edit.delete(new vscode.Range(document.positionAt(start), document.positionAt(close + 1)));
        }
      });
    }
  }
}
