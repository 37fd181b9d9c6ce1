// The status bar item: the target at the cursor, and the MLIR release that the file is read as.
import * as vscode from "vscode";
import { reveal } from "./problems";
import { isServed, type Server, type SettingProblem } from "./server";

const DELAY_MS = 150;
// It takes no argument, since VS Code forgets those of a status item at every update, even in the middle of a click.
const REVEAL = "spv-lsp.revealSetting";

/** The answer to `spv-lsp/status`. */
export interface Status {
  release: number;
  pinned: boolean;
  target: { label: string; detail: string } | null;
  runsOn: string | null;
  preset: string | null;
  presets: { name: string; detail: string }[];
  devices: { name: string }[];
  problems?: SettingProblem[];
  projectKeys: string[];
  projectFile: string | null;
}

type Look = Pick<vscode.StatusBarItem, "text" | "tooltip" | "command"> & {
  backgroundColor?: vscode.ThemeColor;
  problem?: SettingProblem;
};

const STARTING: Look = { text: "$(loading~spin) spv-lsp", tooltip: "Starting", command: "spv-lsp.showLog" };
const RUNNING: Look = { text: "$(chip) spv-lsp", tooltip: "Click to see the log.", command: "spv-lsp.showLog" };
const STOPPED: Look = {
  text: "$(error) spv-lsp",
  tooltip: "The server is not running. Click to see its log.",
  command: "spv-lsp.showLog",
};

/** A click leads to the first of the bad settings; for a bad device, to the menu that can remove it. */
function alarm(text: string, problems: SettingProblem[], level: "warning" | "error"): Look {
  const fileOf = ({ location }: SettingProblem) => (location ? "spv-lsp.toml: " : "");
  const isOfDevices = problems[0]?.key[0] === "devices" && !problems[0].location;
  const click = isOfDevices ? "Click to remove it, or to go to the setting." : "Click to go to the setting.";
  return {
    text: `$(${level}) ${text}`,
    tooltip: [...problems.map((problem) => fileOf(problem) + problem.message), click].join("\n\n"),
    command: isOfDevices ? "spv-lsp.pickTarget" : REVEAL,
    problem: problems[0],
    backgroundColor: new vscode.ThemeColor(`statusBarItem.${level}Background`),
  };
}

function describe({ release, pinned, target, runsOn, problems = [] }: Status): Look {
  const mlir = `MLIR ${String(release)}`;
  const summary = [target?.label ?? "No target", runsOn, mlir].filter(Boolean).join(" · ");
  if (problems[0]) {
    return alarm(`${summary} · ${problems[0].location ? "bad spv-lsp.toml" : "bad setting"}`, problems, "warning");
  }
  return {
    text: `$(chip) ${summary}`,
    tooltip: [
      target?.detail ?? "No target here. Add a spirv.target_env, or set spv-lsp.target.",
      pinned ? `${mlir}, pinned.` : `${mlir}, detected. Set spv-lsp.mlirVersion to pin a release.`,
      "Click to choose a preset or devices, or to see what the module requires.",
    ].join("\n\n"),
    command: "spv-lsp.pickTarget",
  };
}

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 101);
  item.name = "SPIR-V Target";
  let timer: NodeJS.Timeout | undefined;
  let latest = 0;
  let problem: SettingProblem | undefined;

  async function look(): Promise<Look | null> {
    const editor = vscode.window.activeTextEditor;
    if (!isServed(editor)) {
      return null;
    }
    if (server.failure) {
      return alarm(`Not running: check ${["spv-lsp", ...server.failure.key].join(".")}`, [server.failure], "error");
    }
    if (server.state !== "running") {
      return server.state === "starting" ? STARTING : STOPPED;
    }
    const status = await server.ask<Status>("spv-lsp/status", editor);
    return status && describe(status);
  }

  async function update(): Promise<void> {
    const turn = ++latest;
    // A request that an edit overtook fails. The last answer stays until that edit's diagnostics bring the next update.
    const next = await look().catch(() => (item.text.includes("MLIR") ? undefined : RUNNING));
    if (turn !== latest || next === undefined) {
      return;
    }
    if (next) {
      const { text, tooltip, command, backgroundColor } = next;
      Object.assign(item, { text, tooltip, command, backgroundColor }).show();
      problem = next.problem;
    } else {
      item.hide();
    }
  }

  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void update(), DELAY_MS);
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand(REVEAL, () => problem && reveal(problem)),
    server.onDidChange(schedule),
    vscode.window.onDidChangeActiveTextEditor(schedule),
    vscode.window.onDidChangeTextEditorSelection(schedule),
    vscode.workspace.onDidOpenTextDocument(schedule), // also a change of language
    vscode.languages.onDidChangeDiagnostics(schedule),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
    item,
  );
}
