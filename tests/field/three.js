// three.js LEVEL.glb FOLDER: runs three_page.js in Chromium, for the question.json and the shots of that folder.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { chromium } from 'playwright-core';

import { findProgram, SOURCE } from '../engines/support.js';

const [level, folder] = process.argv.slice(2);
const read = (/** @type {string} */ name) => readFileSync(join(folder, name), 'utf8');
const imports = { three: '/node_modules/three/build/three.module.js', 'three/addons/': '/node_modules/three/examples/jsm/' };

// With no GPU, a bake takes longer than Chromium would wait.
const args = ['--use-gl=angle', '--use-angle=gl-egl', '--ignore-gpu-blocklist', '--disable-gpu-watchdog'];
const browser = await chromium.launch({ executablePath: findProgram('chromium'), args });
try {
    const session = await browser.newBrowserCDPSession();
    const cpuSeconds = async () => (await session.send('SystemInfo.getProcessInfo')).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    const page = await browser.newPage();
    await page.route('**', (route) => {
        const { pathname } = new URL(route.request().url());
        if (pathname === '/') return route.fulfill({ contentType: 'text/html', body: `<script type="importmap">${JSON.stringify({ imports })}</script>` });
        return route.fulfill({ path: pathname === '/level.glb' ? level : join(SOURCE, pathname) });
    });
    await page.goto('http://localhost/'); // which the route above answers
    await page.evaluate(`import('/tests/field/three_page.js').then(async ({ open }) => void (window.steps = await open(${read('question.json')})))`);
    const started = await cpuSeconds();
    const bytes = await page.evaluate('steps.bake()');
    const seconds = (await cpuSeconds()) - started;
    /** @type {[string, number[]][]} */
    const files = await page.evaluate(`steps.shoot(${read('shots.json')})`);
    for (const [name, contents] of files) writeFileSync(join(folder, name), Buffer.from(contents));
    writeFileSync(join(folder, 'answer.json'), JSON.stringify({ seconds, bytes }));
} finally {
    await browser.close();
}
