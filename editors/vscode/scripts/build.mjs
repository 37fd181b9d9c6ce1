// Fills dist/ with what the VSIX carries: the extension as one file, and the server with its libraries.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { build } from "esbuild";

async function bundleExtension() {
  const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    platform: "node",
    target: "node18",
    external: ["vscode"],
    metafile: true,
  });
  // Bundling leaves the libraries' licences behind, and they ask to travel with the code.
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/g) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
  });
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join("\n\n"));
}

function bundleServer() {
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
  const install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target", "dist/server"];
  // One VSIX serves every platform and every Python from 3.11 on, so pip must refuse compiled code.
  const portable = ["--only-binary=:all:", "--platform=any", "--python-version=3.11", "--no-compile"];
  execFileSync(python, [...install, ...portable, "../.."], {
    stdio: "inherit",
    env: { ...process.env, PIP_ROOT_USER_ACTION: "ignore" },
  });
  // These hold paths of the machine that builds.
  rmSync("dist/server/bin", { recursive: true, force: true });
  for (const folder of readdirSync("dist/server").filter((name) => name.endsWith(".dist-info"))) {
    rmSync(`dist/server/${folder}/direct_url.json`, { force: true });
  }
  copyFileSync("launch.py", "dist/server/launch.py");
}

rmSync("dist", { recursive: true, force: true });
await bundleExtension();
bundleServer();
