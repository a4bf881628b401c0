// Builds each folder of apps/ into dist/: with Vite's defaults, or by copying the builds that its libraries ship.
// Given names, it builds only those. An app that has no page of its own gets apps/index.html.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import { build } from "vite";

const SHIPPED = {
  bootstrap: ["bootstrap/dist/css/bootstrap.min.css", "bootstrap/dist/js/bootstrap.bundle.min.js"],
  ionic: ["@ionic/core/css/ionic.bundle.css", "@ionic/core/dist/ionic"],
  "swagger-ui": ["swagger-ui-dist/swagger-ui.css", "swagger-ui-dist/swagger-ui-bundle.js"],
  tinymce: ["jquery/dist/jquery.min.js", "select2/dist/js/select2.min.js", "select2/dist/css/select2.min.css", "tinymce"],
  turbo: ["@hotwired/turbo/dist/turbo.es2017-esm.js", "@hotwired/stimulus/dist/stimulus.js"],
};

const all = readdirSync("apps", { withFileTypes: true }).filter((entry) => entry.isDirectory());
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all.map((entry) => entry.name)) {
  const [root, outDir] = [resolve("apps", name), resolve("dist", name)];
  rmSync(outDir, { recursive: true, force: true });
  if (name in SHIPPED) {
    cpSync(root, outDir, { recursive: true });
    for (const path of SHIPPED[name]) cpSync(`node_modules/${path}`, `${outDir}/${basename(path)}`, { recursive: true });
  } else if (name === "next") {
    const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
    execFileSync(resolve("node_modules/.bin/next"), ["build", root], { env });
    renameSync(`${root}/out`, outDir);
    rmSync(`${root}/.next`, { recursive: true });
  } else {
    await build({
      root: existsSync(`${root}/index.html`) ? root : resolve("apps"),
      resolve: { alias: { "/main": `${root}/main` } },
      plugins: [react(), vue(), svelte({ configFile: false })],
      build: { outDir },
      logLevel: "error",
    });
  }
}
