// Runs the `godot` on the PATH, under Xvfb.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { findProgram, SOURCE, WORK } from './support.js';

assert(findProgram('godot'), 'godot is not on the PATH; .ci/sid fetches one');

/**
 * Godot goes on after an error in a script or a shader, so its output is searched for them.
 * @param {string} project
 * @param {string[]} flags
 */
export const godot = (project, ...flags) => godotWithStatus([0], project, ...flags);

/**
 * Gives its output.
 * @param {number[]} allowed
 * @param {string} project
 * @param {string[]} flags
 */
export async function godotWithStatus(allowed, project, ...flags) {
    const words = ['-a', '-s', '-screen 0 1280x800x24', 'godot', '--path', project, '--audio-driver', 'Dummy'];
    const run = spawn('xvfb-run', [...words, '--resolution', flags.includes('--editor') ? '1152x648' : '160x120', ...flags], {
        detached: true,
        env: { ...process.env, XDG_CONFIG_HOME: join(WORK, 'config'), XDG_DATA_HOME: join(WORK, 'data') },
    });
    const stop = () => run.pid && run.exitCode === null && process.kill(-run.pid);
    let deadline = setTimeout(stop, 400_000);
    let said = '';
    for (const stream of [run.stdout, run.stderr]) {
        stream.on('data', (text) => {
            if (!said.includes('ERROR') && text.includes('ERROR')) {
                clearTimeout(deadline);
                deadline = setTimeout(stop, 3000); // a script that has failed may never quit
            }
            said += text;
        });
    }
    const [status] = await once(run, 'close');
    clearTimeout(deadline);
    assert(allowed.includes(status) && !said.includes('ERROR'), `status ${status}: ${said.slice(Math.max(said.indexOf('ERROR') - 200, 0)).slice(0, 4000)}`);
    return said;
}

/**
 * Runs one of the tests' scripts, whose last two arguments are the files of the question and the answer.
 * @param {string} project
 * @param {string} script
 * @param {unknown} question
 * @param {string[]} flags
 * @param {string[]} words
 */
export async function ask(project, script, question, flags = [], words = []) {
    const [asked, answered] = ['question.json', 'answer.json'].map((name) => join(WORK, name));
    writeFileSync(asked, JSON.stringify(question));
    copyFileSync(join(SOURCE, 'tests/engines', script), join(WORK, 'script.gd'));
    await godot(project, ...flags, '--script', join(WORK, 'script.gd'), '--', ...words, asked, answered);
    return JSON.parse(readFileSync(answered, 'utf8'));
}

/** @type {(...flags: string[]) => import('./shots.d.ts').Engine} */
export const godotWith = (...flags) => ({
    name: 'godot',
    shoot: (project, level, shots) => ask(project, 'godot_shots.gd', shots, flags, [`res://${level}`]),
    async open(project) {
        await godot(project, '--quit-after', '3');
        await godot(project, '--headless', '--import');
        await godot(project, '--quit-after', '3');
    },
});
