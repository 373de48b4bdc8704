// Runs an exported project in Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { createServer } from 'http-server';
import { chromium } from 'playwright-core';

import { findProgram, SOURCE } from './support.js';

const executablePath = findProgram('chromium');
assert(executablePath, 'chromium is not on the PATH');

/**
 * Serves the project as `npm start` does, and fails if the page has any error.
 * @template Result
 * @param {string} project
 * @param {(page: import('playwright-core').Page, address: string) => Promise<Result>} use
 */
export async function inBrowser(project, use) {
    if (!existsSync(join(project, 'node_modules'))) symlinkSync(join(SOURCE, 'node_modules'), join(project, 'node_modules'));
    const { server } = /** @type {{server: import('node:http').Server}} */ (/** @type {unknown} */ (createServer({ root: project })));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    // The system's OpenGL, even if it is llvmpipe, is several times as fast as Chromium's own SwiftShader.
    const browser = await chromium.launch({ executablePath, args: ['--use-gl=angle', '--use-angle=gl-egl', '--ignore-gpu-blocklist'] });
    try {
        const page = await browser.newPage({ viewport: { width: 160, height: 120 } });
        page.setDefaultTimeout(120_000);
        /** @type {string[]} */
        const errors = [];
        page.on('pageerror', (error) => errors.push(error.message));
        page.on('console', (message) => (message.type() === 'error' || /GL_INVALID|OES_texture_float_linear/.test(message.text())) && errors.push(message.text()));
        const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
        const result = await use(page, `http://127.0.0.1:${port}/`);
        assert.deepEqual(errors, []);
        return result;
    } finally {
        await browser.close();
        server.close();
    }
}
