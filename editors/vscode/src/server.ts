// Starts, restarts and stops the language client.
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type LanguageClientOptions,
  RevealOutputChannelOn,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";
import { findServer, SetupError } from "./executable";
import { SECTION, serverSettings } from "./settings";

const DOCUMENTS = [
  { language: "mlir", scheme: "file" },
  { language: "mlir", scheme: "untitled" },
];

export function isServed(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(DOCUMENTS, editor.document) > 0;
}

export class Server {
  private client: LanguageClient | undefined;
  private transitions = Promise.resolve();
  private starting = false;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly projectFiles = vscode.workspace.createFileSystemWatcher("**/spv-lsp.toml");

  /** Fires when the server starts or stops, or its settings change. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.OutputChannel,
  ) {
    context.subscriptions.push(this.changed, this.projectFiles);
  }

  get state(): "running" | "starting" | "stopped" {
    return this.starting ? "starting" : this.client?.isRunning() ? "running" : "stopped";
  }

  /** Restarts queue up, so that two quick changes of a setting never leave two servers. */
  restart(): Promise<void> {
    return (this.transitions = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.transitions = this.transitions.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => {
        this.log.appendLine(`The server did not stop cleanly: ${String(error)}`);
      });
    }));
  }

  async sendSettings(): Promise<void> {
    if (this.client?.isRunning()) {
      const settings = { [SECTION]: serverSettings() };
      await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
      this.changed.fire();
    }
  }

  /** Send a request about the cursor's position. */
  async ask<Result>(method: string, editor: vscode.TextEditor): Promise<Result | null> {
    if (!this.client?.isRunning()) {
      throw new Error("The spv-lsp server is not running. Its log says why.");
    }
    const params: TextDocumentPositionParams = this.client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    return this.client.sendRequest<Result | null>(method, params);
  }

  private async start(): Promise<void> {
    this.starting = true;
    this.changed.fire();
    try {
      const executable = await findServer(this.context, this.log);
      this.log.appendLine(`Starting ${[executable.command, ...(executable.args ?? [])].join(" ")}`);
      this.client = new LanguageClient(SECTION, "spv-lsp", executable, this.clientOptions());
      this.client.onDidChangeState(() => {
        this.changed.fire();
      });
      await this.client.start();
    } catch (error) {
      this.log.appendLine(String(error));
      // The client shows every other failure itself.
      if (error instanceof SetupError) {
        void this.offerHelp(error);
      }
    } finally {
      this.starting = false;
      this.changed.fire();
    }
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: serverSettings,
      synchronize: { fileEvents: this.projectFiles },
      middleware: {
        workspace: {
          configuration: ({ items }) => items.map(({ section }) => (section === SECTION ? serverSettings() : null)),
        },
      },
    };
  }

  private async offerHelp(error: SetupError): Promise<void> {
    const choice = await vscode.window.showErrorMessage(error.message, "Open Setting", "Restart Server");
    if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.${error.setting}`);
    } else if (choice === "Restart Server") {
      await this.restart();
    }
  }
}
