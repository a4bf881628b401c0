// What tsc cannot know: the names that Deno gives the worker, and the one that the worker gives js/engine.js.

declare const Deno: any, Worker: any, TextEncoder: any, addEventListener: any, console: any, engine: any;
declare module "node:*";
