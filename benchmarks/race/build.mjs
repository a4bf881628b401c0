// Bundles an app for production, and prints it: node build.mjs apps/NAME
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const COMPILERS = {
  async ".vue"(source, path) {
    const { compileScript, parse } = await import("vue/compiler-sfc");
    return compileScript(parse(source).descriptor, { id: path, inlineTemplate: true, isProd: true }).content;
  },
  ".svelte": async (source) => (await import("svelte/compiler")).compile(source, { css: "injected" }).js.code,
  ".svelte.js": async (source) => (await import("svelte/compiler")).compileModule(source, {}).js.code,
};
const components = {
  name: "components",
  setup(bundler) {
    for (const [ending, compile] of Object.entries(COMPILERS)) {
      bundler.onLoad({ filter: new RegExp(`\\${ending}$`) }, async ({ path }) => ({
        contents: await compile(readFileSync(path, "utf8"), path),
      }));
    }
  },
};
await build({
  entryPoints: [process.argv[2]],
  bundle: true,
  minify: true,
  jsx: "automatic",
  conditions: ["svelte", "production", "module"],
  plugins: [components],
});
