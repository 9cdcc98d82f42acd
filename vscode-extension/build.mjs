// node build.mjs PYTHON OUT.vsix
// The version, the schemas and the settings come from the kernel_lsp that PYTHON imports, so no copy can go stale.
import { execFileSync } from "node:child_process";
import console from "node:console";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";

import { createVSIX } from "@vscode/vsce";
import esbuild from "esbuild";

const here = import.meta.dirname;
const [python, output] = process.argv.slice(2);
const ask = (...words) => execFileSync(python, ["-m", ...words], { encoding: "utf8" });
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));

function extensionManifest() {
  const manifest = readJson(here, "package.json");
  delete manifest.devDependencies;
  delete manifest.scripts;
  manifest.version = ask("kernel_lsp", "--version").match(/\d+\.\d+\.\d+/)[0];
  const settings = Object.entries(JSON.parse(ask("kernel_lsp.cli.schemas", "each-setting")));
  for (const [index, [key, { description, ...schema }]] of settings.entries()) {
    manifest.contributes.configuration.properties[`kernel-lsp.${key}`] = {
      ...schema,
      markdownDescription: `${description} If set, it overrides \`kernel-lsp.toml\`.`,
      scope: "resource",
      order: index + 1,
    };
  }
  return manifest;
}

/** The licences of the packages in the bundle ask for their notices to go with it. */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const licence = fs.readdirSync(path.join(here, folder)).find((name) => /^licen[cs]e/i.test(name));
    const { name, version, license } = readJson(here, folder, "package.json");
    return `${name} ${version}\n\n${licence ? fs.readFileSync(path.join(here, folder, licence), "utf8") : license}`;
  });
}

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "kernel-lsp-vsix-"));
const write = (name, text) => fs.writeFileSync(path.join(stage, name), text);
try {
  const { metafile } = await esbuild.build({
    absWorkingDir: here,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  for (const name of ["README.md", "../LICENSE", "languages", "syntaxes"]) {
    fs.cpSync(path.join(here, name), path.join(stage, path.basename(name)), { recursive: true });
  }
  fs.mkdirSync(path.join(stage, "schemas"));
  for (const name of ["settings", "manifest"]) {
    write(`schemas/${name}.json`, ask("kernel_lsp.cli.schemas", name));
  }
  write("package.json", JSON.stringify(extensionManifest(), null, 2));
  write("ThirdPartyNotices.txt", notices(Object.keys(metafile.inputs)).join("\n\n"));
  write(".vscodeignore", "");
  const packagePath = path.resolve(output);
  fs.mkdirSync(path.dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
  console.log(`Install it with: code --install-extension ${packagePath}`);
} finally {
  fs.rmSync(stage, { recursive: true });
}
