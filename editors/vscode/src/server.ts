// Starts, restarts and stops the language client.
import * as vscode from "vscode";
import {
  type Diagnostic,
  DidChangeConfigurationNotification,
  type Executable,
  LanguageClient,
  type LanguageClientOptions,
  type Location,
  type Position,
  RevealOutputChannelOn,
  type StaticFeature,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";
import { findServer, SetupError } from "./executable";
import { explainFormatting } from "./formatting";
import { type Changes, SHOW_CHANGES, showChanges } from "./logs";
import { levelOf, SECTION, serverSettings } from "./settings";
import { adapt } from "./snippets";
import { RUN_TEST, TestRunner } from "./testing";

const DOCUMENTS = [
  { language: "mlir", scheme: "file" },
  { language: "mlir", scheme: "untitled" },
];

const SETTING_PROBLEMS = "spv-lsp/settingProblems";
const NOT_FORMATTED = "spv-lsp/notFormatted";

/** Tells the server that we show these ourselves, so that it sends no `window/showMessage` in their place. */
const OWN_NOTIFICATIONS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      notifications: [SETTING_PROBLEMS, NOT_FORMATTED],
      runsTests: true,
      showsDiffs: true,
      lowers: true,
    };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

export interface SettingProblem {
  message: string;
  key: string[];
  location?: Location | null; // in an spv-lsp.toml
  folder?: string | null; // else the URI of the workspace folder whose editor settings have it
}

export function isServed(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(DOCUMENTS, editor.document) > 0;
}

export class Server {
  private client: LanguageClient | undefined;
  private transitions = Promise.resolve();
  private starting = false;
  private reported: SettingProblem[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly tests = new TestRunner();
  private readonly projectFiles = vscode.workspace.createFileSystemWatcher("**/spv-lsp.toml");

  /** Why the server could not be started. */
  failure: SettingProblem | undefined;

  /** Fires when the server starts or stops, or its settings or their problems change. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.OutputChannel,
  ) {
    context.subscriptions.push(this.changed, this.projectFiles, vscode.window.registerTerminalLinkProvider(this.tests));
  }

  get state(): "running" | "starting" | "stopped" {
    return this.starting ? "starting" : this.client?.isRunning() ? "running" : "stopped";
  }

  get problems(): SettingProblem[] {
    return this.failure ? [this.failure] : this.reported;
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

  /** Send a request about a position, by default the cursor's. */
  async ask<Result>(method: string, editor: vscode.TextEditor, position?: vscode.Position): Promise<Result | null> {
    const client = this.runningClient();
    const params: TextDocumentPositionParams = client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      position ?? editor.selection.active,
    );
    return client.sendRequest<Result | null>(method, params);
  }

  /** Run one of the server's commands on a document. */
  async execute<Result>(
    command: string,
    document: vscode.TextDocument,
    details: object,
    token: vscode.CancellationToken,
  ): Promise<Result> {
    const client = this.runningClient();
    const params = { command, arguments: [client.code2ProtocolConverter.asUri(document.uri), details] };
    return client.sendRequest<Result>("workspace/executeCommand", params, token);
  }

  diagnosticsFrom(diagnostics: Diagnostic[]): Promise<vscode.Diagnostic[]> {
    return this.runningClient().protocol2CodeConverter.asDiagnostics(diagnostics);
  }

  private runningClient(): LanguageClient {
    if (!this.client?.isRunning()) {
      throw new Error("The spv-lsp server is not running. Its log says why.");
    }
    return this.client;
  }

  private async start(): Promise<void> {
    this.starting = true;
    this.failure = undefined;
    this.reported = [];
    this.changed.fire();
    try {
      const executable = await findServer(this.context, this.log);
      this.log.appendLine(`Starting ${[executable.command, ...(executable.args ?? [])].join(" ")}`);
      this.client = new LanguageClient(SECTION, "spv-lsp", executable, this.clientOptions(executable));
      this.client.onDidChangeState(() => {
        this.changed.fire();
      });
      this.client.registerFeature(OWN_NOTIFICATIONS);
      this.client.onNotification(NOT_FORMATTED, explainFormatting);
      this.client.onNotification(SETTING_PROBLEMS, ({ problems }: { problems: SettingProblem[] }) => {
        this.reported = problems;
        this.changed.fire();
      });
      await this.client.start();
    } catch (error) {
      this.log.appendLine(String(error));
      // The client shows every other failure itself.
      if (error instanceof SetupError) {
        this.failure = { message: error.message, key: [error.setting] };
        if (!levelOf(error.setting)) {
          void this.offerHelp(error); // there is no setting to underline
        }
      }
    } finally {
      this.starting = false;
      this.changed.fire();
    }
  }

  private clientOptions(executable: Executable): LanguageClientOptions {
    return {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => serverSettings(),
      synchronize: { fileEvents: this.projectFiles },
      middleware: {
        workspace: {
          configuration: ({ items }) =>
            items.map(({ section, scopeUri }) =>
              section === SECTION ? serverSettings(scopeUri ? vscode.Uri.parse(scopeUri) : undefined) : null,
            ),
        },
        executeCommand: (command, args, next): unknown => {
          if (command === RUN_TEST) {
            const ask = () => next(command, args) as Promise<{ arguments: string[] }>;
            return this.tests.run(executable, vscode.Uri.parse(args[0] as string), ask);
          }
          if (command === SHOW_CHANGES) {
            return (next(command, args) as Promise<Changes>).then(showChanges);
          }
          if (command === "spv-lsp.showPipeline") {
            return (next(command, args) as Promise<{ pipeline: string } | undefined>).then(copyPipeline);
          }
          // The server would put the table of devices in a notification, where its columns are lost.
          if (command !== "spv-lsp.showDevices") {
            return next(command, args);
          }
          const { line, character } = args[1] as Position;
          return vscode.commands.executeCommand("spv-lsp.showRequirements", new vscode.Position(line, character));
        },
        provideCompletionItem: async (document, position, context, token, next) => {
          const list = await next(document, position, context, token);
          adapt(Array.isArray(list) ? list : (list?.items ?? []));
          return list;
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

async function copyPipeline(result: { pipeline: string } | undefined): Promise<void> {
  if (result) {
    await vscode.env.clipboard.writeText(result.pipeline);
    vscode.window.setStatusBarMessage("spv-lsp: the pipeline is on the clipboard", 10_000);
  }
}
