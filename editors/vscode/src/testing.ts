// Runs a lit test in a terminal, and links the places in its output to the test.
import { type ChildProcess, spawn } from "node:child_process";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { configuredProgram } from "./executable";
import { mayRunTools, toolsFolder } from "./tools";

export const RUN_TEST = "spv-lsp.runTest";

class PlaceLink extends vscode.TerminalLink {
  constructor(
    startIndex: number,
    length: number,
    readonly position: vscode.Position,
  ) {
    super(startIndex, length, "Go to this line");
  }
}

/** A terminal of our own, since a task or a shell would act on a `${...}` or a `;` in the file's name. */
class TestTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private process: ChildProcess | undefined;
  readonly onDidWrite = this.written.event;

  constructor(
    private readonly program: Executable,
    private readonly args: string[],
  ) {}

  open(): void {
    const args = [...(this.program.args ?? []), ...this.args];
    // In a group of its own, so that closing the terminal stops the test's commands too.
    const options = { cwd: this.program.options?.cwd, detached: process.platform !== "win32" };
    const child = (this.process = spawn(this.program.command, args, options));
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.written.fire(text.replace(/\r?\n/g, "\r\n"));
      });
    }
    child.on("error", (error) => {
      this.written.fire(`spv-lsp did not start: ${error.message}\r\n`);
    });
    child.on("exit", () => (this.process = undefined));
  }

  handleInput(keys: string): void {
    if (keys === "\x03") {
      this.close();
    }
  }

  close(): void {
    if (this.process?.pid !== undefined) {
      process.kill(process.platform === "win32" ? this.process.pid : -this.process.pid, "SIGINT");
    }
  }
}

export class TestRunner implements vscode.TerminalLinkProvider<PlaceLink> {
  private last: { terminal: vscode.Terminal; file: vscode.Uri; name: string } | undefined;

  /** `ask` gets the server's answer to a lens's command: `test`, the file's name, and further arguments. */
  async run(program: Executable, file: vscode.Uri, ask: () => Promise<{ arguments: string[] }>): Promise<void> {
    if (!mayRunTools("run a test")) {
      return;
    }
    const document = await vscode.workspace.openTextDocument(file);
    if (document.isDirty && !(await document.save())) {
      return;
    }
    const args = (await ask()).arguments;
    const [tools, lit] = [toolsFolder(), configuredProgram("litPath")];
    const pty = new TestTerminal(program, [
      ...args,
      ...(tools ? ["--tools", tools] : []),
      ...(lit ? ["--lit", lit] : []),
    ]);
    this.last?.terminal.dispose();
    this.last = { terminal: vscode.window.createTerminal({ name: "lit test", pty }), file, name: args[1] ?? "" };
    this.last.terminal.show(true);
  }

  /** VS Code finds most such places itself, but not in a name with a blank or a bracket. */
  provideTerminalLinks({ terminal, line }: vscode.TerminalLinkContext): PlaceLink[] {
    const name = terminal === this.last?.terminal ? this.last.name : undefined;
    const startIndex = name ? line.indexOf(`${name}:`) : -1;
    const place = name && startIndex >= 0 && /^:(\d+)(?::(\d+))?/.exec(line.slice(startIndex + name.length));
    if (!place) {
      return [];
    }
    const position = new vscode.Position(Math.max(Number(place[1]) - 1, 0), Math.max(Number(place[2] ?? 1) - 1, 0));
    return [new PlaceLink(startIndex, name.length + place[0].length, position)];
  }

  async handleTerminalLink({ position }: PlaceLink): Promise<void> {
    if (this.last) {
      await vscode.window.showTextDocument(this.last.file, { selection: new vscode.Range(position, position) });
    }
  }
}
