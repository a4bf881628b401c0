// jsdom's side of episode.py; prints the best milliseconds an episode.
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { JSDOM, VirtualConsole } from 'jsdom';

const { pages, bridge, rounds } = JSON.parse(readFileSync(process.argv[2]));
const { distil, act } = eval(bridge);

async function episode({ html, steps }) {
  const options = { url: 'http://site.test/', runScripts: 'dangerously', pretendToBeVisual: true };
  const { window } = new JSDOM(html, { ...options, virtualConsole: new VirtualConsole() });
  window.confirm = () => true;
  await new Promise((loaded) => window.addEventListener('load', loaded));
  distil(window.document);
  for (const step of steps) {
    act(window.document, step);
    await setImmediate();
    distil(window.document);
  }
  window.close();
}

let least = Infinity;
for (let round = 0; round < rounds; round++) {
  const start = performance.now();
  for (const page of pages) await episode(page);
  least = Math.min(least, (performance.now() - start) / pages.length);
}
console.log(JSON.stringify(least));
process.exit(0);
