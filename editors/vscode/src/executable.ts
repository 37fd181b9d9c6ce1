// Decides which program is the server.
import { execFile } from "node:child_process";
import { access, constants } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { type ProgramKey, SECTION } from "./settings";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const PRINT_VERSION = "import sys; print('%d.%d' % sys.version_info[:2])";

/** A failure that the user can mend by changing one setting. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly setting: ProgramKey,
  ) {
    super(message);
  }
}

/** The program that a setting names. VS Code itself hides an untrusted workspace's value. */
export function configuredProgram(key: ProgramKey | "toolsPath" | "litPath" | "mlirOpt"): string | undefined {
  const value = vscode.workspace.getConfiguration(SECTION).get<string | null>(key)?.trim();
  if (!value) {
    return undefined;
  }
  const program = value.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(program) || path.basename(program) === program) {
    return program;
  }
  // Even in the user's own settings, a relative path names a file that the workspace supplies.
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder && vscode.workspace.isTrusted ? path.resolve(folder.uri.fsPath, program) : undefined;
}

/** What a program prints, or why it did not run. */
async function probe(program: string, args: string[], cwd: string): Promise<{ output: string } | { fault: string }> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { cwd, timeout: 30_000 });
    return { output: stdout.trim() };
  } catch (error) {
    return { fault: (error as NodeJS.ErrnoException).code === "ENOENT" ? "was not found" : "does not run" };
  }
}

async function faultOfPython(python: string, cwd: string): Promise<string | undefined> {
  const result = await probe(python, ["-E", "-S", "-c", PRINT_VERSION], cwd);
  if ("fault" in result) {
    return result.fault;
  }
  const version = /^(\d+)\.(\d+)$/.exec(result.output);
  if (!version) {
    return "is not Python";
  }
  return Number(version[1]) * 100 + Number(version[2]) >= 311 ? undefined : `is Python ${result.output}`;
}

async function findPython(cwd: string, log: vscode.OutputChannel): Promise<string> {
  const configured = configuredProgram("python");
  const candidates = configured ? [configured] : process.platform === "win32" ? ["py", ...PYTHONS] : PYTHONS;
  let fault: string | undefined;
  for (const python of candidates) {
    fault = await faultOfPython(python, cwd);
    if (!fault) {
      return python;
    }
    log.appendLine(`${python} ${fault}`);
  }
  const advice = configured
    ? `but ${configured} ${String(fault)}. Correct or clear the setting spv-lsp.python.`
    : "and found none on PATH. Install it and restart the server, or name one in the setting spv-lsp.python.";
  throw new SetupError(`spv-lsp needs Python 3.11 or newer, ${advice}`, "python");
}

/** Python caches bytecode beside the source. Where it cannot, it would compile everything at each start. */
async function bytecodeFlags(server: string, context: vscode.ExtensionContext): Promise<string[]> {
  try {
    await access(server, constants.W_OK);
    return [];
  } catch {
    return ["-X", `pycache_prefix=${path.join(context.globalStorageUri.fsPath, "bytecode")}`];
  }
}

export async function findServer(context: vscode.ExtensionContext, log: vscode.OutputChannel): Promise<Executable> {
  // Never the workspace: Windows and version managers such as pyenv look for the program in the current folder.
  const cwd = context.extensionPath;
  const installed = configuredProgram("serverPath");
  if (installed) {
    const result = await probe(installed, ["--version"], cwd);
    if ("fault" in result) {
      throw new SetupError(
        `${installed} ${result.fault}. Correct the setting spv-lsp.serverPath, or clear it to use the bundled server.`,
        "serverPath",
      );
    }
    return { command: installed, options: { cwd } };
  }
  const server = context.asAbsolutePath(path.join("dist", "server"));
  const args = ["-I", "-S", ...(await bytecodeFlags(server, context)), path.join(server, "launch.py")];
  return { command: await findPython(cwd, log), args, options: { cwd } };
}
