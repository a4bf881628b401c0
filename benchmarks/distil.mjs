// A whole process that distils one page with linkedom: node distil.mjs FILE
import { readFileSync } from 'node:fs';
import { parseHTML } from 'linkedom';

const { document } = parseHTML(readFileSync(process.argv[2], 'utf8'));
const nodes = [...document.querySelectorAll('[data-wci-id],[data-wci-role]')].map((element) => ({ ...element.dataset }));
console.log(JSON.stringify({ page_title: document.title, nodes }, null, 2));
