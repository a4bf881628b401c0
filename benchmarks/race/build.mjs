// Bundles an app for production, and prints it: node build.mjs apps/NAME
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const vue = {
  name: "vue",
  setup(bundler) {
    bundler.onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { compileScript, parse } = await import("vue/compiler-sfc");
      const { descriptor } = parse(readFileSync(path, "utf8"));
      return { contents: compileScript(descriptor, { id: path, inlineTemplate: true, isProd: true }).content };
    });
  },
};
await build({ entryPoints: [process.argv[2]], bundle: true, minify: true, jsx: "automatic", plugins: [vue] });
