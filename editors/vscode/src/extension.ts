import * as vscode from "vscode";
import { Closers } from "./closers";
import { registerLogs } from "./logs";
import { registerLowering } from "./lower";
import { pickTarget } from "./picker";
import { underlineProblems } from "./problems";
import { registerRequirements } from "./requirements";
import { Server } from "./server";
import { PROGRAM_KEYS, SECTION } from "./settings";
import { followTyping, noteChoice } from "./snippets";
import { showStatus } from "./status";
import { onTyping } from "./typing";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("spv-lsp");
  const server = (running = new Server(context, log));
  context.subscriptions.push(
    log,
    showStatus(server),
    registerRequirements(server),
    registerLogs(),
    registerLowering(server),
    underlineProblems(server),
    onTyping(new Closers()),
    onTyping({ follow: followTyping }),
    vscode.commands.registerCommand("spv-lsp.noteChoice", noteChoice),
    vscode.commands.registerCommand("spv-lsp.pickTarget", () => pickTarget(server)),
    vscode.commands.registerCommand("spv-lsp.restart", () => server.restart()),
    vscode.commands.registerCommand("spv-lsp.showLog", () => {
      log.show(true);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (PROGRAM_KEYS.some((key) => change.affectsConfiguration(`${SECTION}.${key}`))) {
        await server.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        await server.sendSettings();
      }
    }),
  );
  // Any log activates the extension, but only MLIR starts the server.
  const isMlir = ({ languageId }: vscode.TextDocument) => languageId === "mlir";
  const startForMlir = vscode.workspace.onDidOpenTextDocument((document) => {
    if (isMlir(document)) {
      startForMlir.dispose();
      void server.restart();
    }
  });
  const { textDocuments } = vscode.workspace;
  if (textDocuments.some(isMlir) || !textDocuments.some(({ languageId }) => languageId === "log")) {
    startForMlir.dispose();
    await server.restart();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
