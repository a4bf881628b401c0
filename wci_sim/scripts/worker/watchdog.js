// A thread that ends the process when a turn takes too long or too much memory. Nothing less stops every built-in function.

import process from "node:process";

const LOOK_MS = 50;
/** WebAssembly can block without using the processor. Such time counts too, though it may be a busy machine's fault. */
const BLOCKED_SECONDS_A_LOOK = LOOK_MS / 1000 / 10;

function processorSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function end(reason) {
  Deno.stderr.writeSync(new TextEncoder().encode(reason));
  Deno.kill(Deno.pid, "SIGKILL");
}

addEventListener("message", ({ data: { progress, seconds, bytes } }) => {
  const never = new Int32Array(new SharedArrayBuffer(4));
  let [turn, used, last] = [-1, 0, 0];
  for (;;) {
    Atomics.wait(never, 0, 0, LOOK_MS);
    const now = processorSeconds();
    if (turn !== progress[0]) [turn, used] = [progress[0], 0];
    else if (progress[1]) used += Math.max(now - last, progress[2] ? 0 : BLOCKED_SECONDS_A_LOOK);
    last = now;
    if (used > seconds) end("out of time");
    // V8 bounds its own heap, but not the buffers that lie outside it.
    if (process.memoryUsage.rss() > bytes) end("out of memory");
  }
});
