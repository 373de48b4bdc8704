// An export for Godot, in the `godot` on the PATH, under Xvfb.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { checkEngine } from './checks.js';
import { SOURCE } from './support.js';

/**
 * Godot goes on after an error in a script or a shader, so its output is searched for them.
 * @param {string} project
 * @param {string[]} flags
 */
function godot(project, ...flags) {
    const run = spawnSync('xvfb-run', ['-a', 'godot', '--path', project, '--audio-driver', 'Dummy', '--resolution', '160x120', ...flags], {
        encoding: 'utf8',
        timeout: 600_000,
    });
    assert.equal(run.status, 0, run.stdout + run.stderr);
    assert.doesNotMatch(run.stdout + run.stderr, /ERROR/);
}

if (spawnSync('godot', ['--version']).error) {
    console.log('SKIPPED: the Godot add-on is not tested, as godot is not on the PATH');
} else {
    checkEngine({
        name: 'godot',
        async shoot(project, level, shots) {
            const [asked, answered] = ['shots.json', 'pictures.json'].map((name) => join(project, name));
            writeFileSync(asked, JSON.stringify(shots));
            copyFileSync(join(SOURCE, 'tests/engines/godot_shots.gd'), join(project, 'shots.gd'));
            godot(project, '--script', 'shots.gd', '--', `res://${level}`, asked, answered);
            return JSON.parse(readFileSync(answered, 'utf8'));
        },
        async open(project) {
            godot(project, '--quit-after', '3');
            godot(project, '--headless', '--import');
            godot(project, '--quit-after', '3');
        },
    });
}
